// format: 1
// origin: found by difftest
// fails: xdsl@0.75.0:passes=convert-arith-to-varith+varith-fuse-repeated-operands+convert-varith-to-arith
// fixed: not yet
// varith-fuse-repeated-operands turns (x + y) + x into 2x + y on floats, though no flag allows that.
func.func @f(%0: f32, %1: f32) -> f32 {
  %2 = arith.addf %0, %1 : f32
  %3 = arith.addf %2, %0 : f32
  func.return %3 : f32
}

// run: @f(3.5000005, 3.5000002) == 10.500002
