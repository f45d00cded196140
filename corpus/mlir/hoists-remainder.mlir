// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --loop-invariant-code-motion {in.mlir}
// MLIR 22: arith.remsi counts as safe to speculate, so --loop-invariant-code-motion moves a remainder by zero
// out of a loop that makes no trip.
func.func @f(%zero: i8, %one: i8) {
  scf.for %i = %one to %zero step %one : i8 {
    %r = arith.remsi %one, %zero : i8
  }
  return
}
// run: @f(0, 1)
