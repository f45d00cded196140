// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --scf-for-loop-peeling {in.mlir}
// MLIR 22: --scf-for-loop-peeling computes a bound with affine.apply, even where the loop does not count in
// index.
func.func @f(%n: i8) -> i8 {
  %r = scf.for %i = %n to %n step %n iter_args(%last = %n) -> i8 : i8 { scf.yield %i : i8 }
  return %r : i8
}
// run: @f(1) == 1
