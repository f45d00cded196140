// format: 1
// origin: found by difftest
// fails: xdsl@0.75.0:passes=constant-fold-interp
// fixed: not yet
// Folding a floordivsi by zero aborts the pass, though the division need never run.
func.func @f() -> i8 {
  %0 = arith.constant 0 : i8
  %1 = arith.floordivsi %0, %0 : i8
  func.return %1 : i8
}
