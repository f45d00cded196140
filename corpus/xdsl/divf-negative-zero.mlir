// format: 1
// origin: https://github.com/xdslproject/xdsl/pull/6435
// fails: xdsl@0.70.0:passes=canonicalize
// fixed: xdsl@0.75.0
// Folding a division by zero ignores the sign of the divisor.
func.func @f() -> f32 {
  %n = arith.constant -6.0 : f32
  %z = arith.constant -0.0 : f32
  %q = arith.divf %n, %z : f32
  func.return %q : f32
}
// run: @f() == inf
