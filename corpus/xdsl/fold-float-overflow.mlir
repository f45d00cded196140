// format: 1
// origin: found by difftest
// fails: xdsl@0.70.0
// fixed: xdsl@0.75.0
// Folding an f32 product that overflows aborts the pass, where the result is infinity.
func.func @f() -> f32 {
  %0 = arith.constant 2.0 : f32
  %1 = arith.constant 1.7014118e+38 : f32
  %2 = arith.mulf %0, %1 : f32
  func.return %2 : f32
}

// run: @f() == inf
