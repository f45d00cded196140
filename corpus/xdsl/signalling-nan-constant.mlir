// format: 1
// origin: found by difftest
// fails: xdsl@0.75.0:passes=cse
// fixed: not yet
// A signalling NaN constant is quieted.
func.func @f() -> f32 {
  %0 = arith.constant 0xFFA00001 : f32
  func.return %0 : f32
}

// run: @f() == 0xffa00001
