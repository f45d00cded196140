// format: 1
// origin: found by difftest
// fails: xdsl@0.75.0:passes=convert-arith-to-varith+varith-fuse-repeated-operands
// fixed: not yet
// varith-fuse-repeated-operands aborts when the number of repeats does not fit the type.
func.func @f(%0: i2) -> i2 {
  %1 = arith.addi %0, %0 : i2
  %2 = arith.addi %0, %1 : i2
  %3 = arith.addi %2, %0 : i2
  func.return %3 : i2
}
