// format: 1
// origin: found by difftest
// fails: xdsl@0.75.0:passes=cse
// fixed: not yet
// cause: A hexadecimal float in a dense attribute is read as an integer.
// A hexadecimal float in a dense list is read as an integer.
func.func @f() -> vector<2xf64> {
  %0 = arith.constant dense<[0xFFF0000000000000, 1.0]> : vector<2xf64>
  func.return %0 : vector<2xf64>
}

// run: @f() == <-inf, 1.0>
