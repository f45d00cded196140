// format: 1
// origin: found by comparing xDSL with an independent interpreter
// fails: xdsl@0.75.0:passes=constant-fold-interp
// fixed: not yet
// Folding a division by zero on a path that is never taken aborts the pass.
func.func @f(%never: i1) -> i32 {
  %c0 = arith.constant 0 : i32
  %c7 = arith.constant 7 : i32
  %r = scf.if %never -> (i32) {
    %m = arith.remsi %c7, %c0 : i32
    scf.yield %m : i32
  } else {
    scf.yield %c7 : i32
  }
  func.return %r : i32
}
// run: @f(0) == 7
