// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --scf-for-loop-peeling=peel-front {in.mlir}
// MLIR 22: --scf-for-loop-peeling=peel-front always runs a first trip, though the loop may make none.
func.func @f(%n: index, %x: i8, %m: memref<i8>) {
  scf.for %i = %n to %n step %n {
    memref.store %x, %m[] : memref<i8>
  }
  return
}
// run: @f(1, 7, 0) == 0
