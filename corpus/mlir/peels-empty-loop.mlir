// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --scf-for-loop-peeling {in.mlir}
// MLIR 22: --scf-for-loop-peeling gives a last trip to a loop that starts above its upper bound.
func.func @f(%lower: index, %upper: index) -> index {
  %c2 = arith.constant 2 : index
  %r = scf.for %i = %lower to %upper step %c2 iter_args(%last = %c2) -> index { scf.yield %i : index }
  return %r : index
}
// run: @f(10, 9) == 2
