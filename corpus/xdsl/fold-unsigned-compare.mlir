// format: 1
// origin: found by comparing xDSL with an independent interpreter
// fails: xdsl@0.70.0:passes=constant-fold-interp
// fixed: xdsl@0.75.0
// The interpreter, and the folder built on it, compares unsigned operands as signed.
func.func @f() -> i1 {
  %big = arith.constant -1 : i8
  %two = arith.constant 2 : i8
  %lt = arith.cmpi ult, %big, %two : i8
  func.return %lt : i1
}
// run: @f() == 0
