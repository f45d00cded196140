// format: 1
// origin: found by difftest
// fails: xdsl@0.75.0:passes=scf-for-loop-range-folding
// fixed: not yet
// cause: Arithmetic is moved into the bounds of a loop, where it wraps, so the loop makes no trip.
// An addition is moved into the bounds of a loop, where it wraps, so the loop makes no trip.
func.func @f(%0: i32, %1: f32, %2: i32, %3: f32) -> f32 {
  %4 = scf.for %5 = %2 to %0 step %0 iter_args(%6 = %1) -> (f32) : i32 {
    %7 = arith.addi %0, %5 : i32
    scf.yield %3 : f32
  }
  func.return %4 : f32
}

// run: @f(2147483647, 1.0, 0, 0.0) == 0.0
