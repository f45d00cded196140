// format: 1
// origin: found by difftest
// fails: xdsl@0.75.0:passes=loop-hoist-memref
// fixed: not yet
// loop-hoist-memref moves a load out of a loop, and leaves its index behind.
func.func @f(%0: index, %1: memref<8xf32>) {
  scf.for %2 = %0 to %0 step %0 {
    %3 = arith.andi %0, %0 : index
    %4 = memref.load %1[%3] : memref<8xf32>
    memref.store %4, %1[%3] : memref<8xf32>
  }
  func.return
}
