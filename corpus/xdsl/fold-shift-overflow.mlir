// format: 1
// origin: found by difftest
// fails: xdsl@0.70.0:passes=constant-fold-interp
// fixed: xdsl@0.75.0
// Folding a left shift keeps the bits that leave the type, and the pass aborts.
func.func @f() -> i8 {
  %0 = arith.constant 3 : i8
  %1 = arith.constant 7 : i8
  %2 = arith.shli %0, %1 : i8
  func.return %2 : i8
}

// run: @f() == -128
