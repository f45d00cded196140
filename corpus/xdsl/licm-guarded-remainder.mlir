// format: 1
// origin: found by comparing xDSL with an independent interpreter
// fails: xdsl@0.75.0:passes=licm
// fixed: not yet
// A remainder is hoisted out of a loop that never runs, so it divides by zero.
func.func @f(%n: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c9 = arith.constant 9 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %c9) -> (i32) : i32 {
    %m = arith.remsi %c9, %n : i32
    %next = arith.addi %acc, %m : i32
    scf.yield %next : i32
  }
  func.return %r : i32
}
// run: @f(0) == 9
