// format: 1
// origin: found by difftest
// fails: xdsl@0.75.0:passes=scf-for-loop-range-folding
// fixed: not yet
// cause: Arithmetic is moved into the bounds of a loop, where it wraps, so the loop makes no trip.
// A multiplication is moved into the bounds of a loop, where it wraps, so the loop makes no trip.
func.func @f(%0: i8, %1: i8, %2: i8, %3: i8) -> i8 {
  %4 = arith.constant 94 : i8
  %5 = scf.for %6 = %0 to %1 step %3 iter_args(%7 = %2) -> (i8) : i8 {
    %8 = arith.muli %6, %4 : i8
    scf.yield %0 : i8
  }
  func.return %5 : i8
}

// run: @f(0, 16, 1, 1) == 0
