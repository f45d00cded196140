// format: 1
// origin: https://github.com/xdslproject/xdsl/pull/6436
// fails: xdsl@0.70.0:passes=scf-for-loop-range-folding+convert-scf-to-cf
// fixed: xdsl@0.75.0
// A negative factor is moved into the bounds and step of the loop.
func.func @f(%k: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c4 = arith.constant 4 : i32
  %sum = scf.for %i = %c0 to %c4 step %c1 iter_args(%acc = %c0) -> (i32) : i32 {
    %m = arith.muli %i, %k : i32
    %next = arith.addi %acc, %m : i32
    scf.yield %next : i32
  }
  func.return %sum : i32
}
// run: @f(-3) == -18
