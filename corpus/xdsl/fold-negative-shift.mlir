// format: 1
// origin: found by difftest
// fails: xdsl@0.75.0:passes=constant-fold-interp
// fixed: not yet
// cause: A shift by a negative count is only poison, but folding one aborts the pass.
// A shift by the width or more is only poison, but folding one by a negative count aborts the pass.
func.func @f(%never: i1) -> i8 {
  %one = arith.constant 1 : i8
  %count = arith.constant -1 : i8
  %unused = arith.shli %one, %count : i8
  %r = arith.select %never, %unused, %one : i8
  func.return %r : i8
}
// run: @f(0) == 1
