// format: 1
// origin: found by difftest
// fails: xdsl@0.75.0:passes=scf-for-loop-flatten
// fixed: not yet
// scf-for-loop-flatten mixes index with the type of loops that count in i8, so its output is invalid.
func.func @f(%0: i8) -> i8 {
  %1 = arith.constant 0 : i8
  %2 = arith.constant 1 : i8
  %3 = scf.for %4 = %1 to %2 step %2 iter_args(%5 = %0) -> (i8) : i8 {
    %6 = scf.for %7 = %1 to %2 step %2 iter_args(%8 = %5) -> (i8) : i8 {
      scf.yield %0 : i8
    }
    scf.yield %6 : i8
  }
  func.return %3 : i8
}
