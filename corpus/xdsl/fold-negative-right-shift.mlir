// format: 1
// origin: found by difftest
// fails: xdsl@0.75.0:passes=constant-fold-interp
// fixed: not yet
// cause: A shift by a negative count is only poison, but folding one aborts the pass.
// A right shift by a negative count is only poison, but folding one aborts the pass.
func.func @f() -> i8 {
  %0 = arith.constant 0 : i8
  %1 = arith.constant -1 : i8
  %2 = arith.shrsi %0, %1 : i8
  func.return %2 : i8
}
