// format: 1
// origin: found by difftest
// fails: xdsl@0.75.0:passes=none
// fixed: not yet
// The interpreter asserts that a shift's count is not negative, though such a shift is only poison.
func.func @f(%0: i8) {
  %1 = arith.shli %0, %0 : i8
  func.return
}
// run: @f(-1)
