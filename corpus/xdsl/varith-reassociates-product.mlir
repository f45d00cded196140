// format: 1
// origin: found by difftest
// fails: xdsl@0.75.0:passes=convert-arith-to-varith+convert-varith-to-arith
// fixed: not yet
// cause: Floats that pass through varith are combined in another order, though no flag allows that.
// A float product that passes through varith is multiplied in another order, though no flag allows that.
func.func @f(%0: f64, %1: f64, %2: f64) -> f64 {
  %3 = arith.mulf %0, %2 : f64
  %4 = arith.mulf %0, %1 : f64
  %5 = arith.mulf %3, %4 : f64
  func.return %5 : f64
}

// run: @f(-190.36568318205923, 4294967295.9999995, 0.9999999999999999) == 155645720703524.97
