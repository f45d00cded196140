// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --affine-loop-fusion {in.mlir}
// MLIR 22: --affine-loop-fusion repeats a producer in each turn of a consumer that writes the same buffer
// with memref.store.
func.func @f(%x: i8, %m: memref<i8>) {
  affine.for %i = 0 to 1 { affine.store %x, %m[] : memref<i8> }
  affine.for %i = 0 to 2 {
    %old = affine.load %m[] : memref<i8>
    %new = arith.addi %old, %x : i8
    memref.store %new, %m[] : memref<i8>
  }
  return
}
// run: @f(1, 0) == 3
