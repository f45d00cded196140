// format: 1
// origin: found by difftest
// fails: xdsl@0.75.0:passes=none
// fixed: not yet
// The interpreter raises on the square root of a negative number.
func.func @f(%0: f64) -> f64 {
  %1 = math.sqrt %0 : f64
  func.return %1 : f64
}

// run: @f(-1.0) == ?
