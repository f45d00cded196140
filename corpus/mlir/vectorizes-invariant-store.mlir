// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --affine-super-vectorize=virtual-vector-size=4 {in.mlir}
// MLIR 22: --affine-super-vectorize turns a store that ignores the counter into a transfer_write with a
// broadcast dimension, which is invalid.
func.func @f(%x: i8, %m: memref<i8>) {
  affine.for %i = 0 to 0 { affine.store %x, %m[] : memref<i8> }
  return
}
// run: @f(7, 1) == 1
