// format: 1
// origin: found by difftest
// fails: xdsl@0.75.0:passes=convert-arith-to-varith+convert-varith-to-arith
// fixed: not yet
// cause: Floats that pass through varith are combined in another order, though no flag allows that.
// A float sum that passes through varith is added up in another order, though no flag allows that.
func.func @f(%0: f64, %1: f64, %2: f64, %3: f64) -> f64 {
  %4 = arith.addf %1, %0 : f64
  %5 = arith.addf %3, %2 : f64
  %6 = arith.addf %5, %4 : f64
  func.return %6 : f64
}

// run: @f(-1.1081371078436364, -10.768775410917819, -11.876912518761454, -11.876912518761454) == -35.63073755628436
