// format: 1
// origin: found by difftest
// fails: xdsl@0.75.0:passes=loop-hoist-memref
// fixed: not yet
// loop-hoist-memref aborts on a loop that already carries a value.
func.func @f(%0: i8, %1: f64, %2: memref<8xf64>, %3: index) -> f64 {
  %4 = scf.for %5 = %0 to %0 step %0 iter_args(%6 = %1) -> (f64) : i8 {
    %7 = memref.load %2[%3] : memref<8xf64>
    memref.store %7, %2[%3] : memref<8xf64>
    scf.yield %1 : f64
  }
  func.return %4 : f64
}
