// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --affine-super-vectorize=virtual-vector-size=4 {in.mlir}
// MLIR 22: --affine-super-vectorize does not mask the last vector, so it writes past the loop's end, up to
// the buffer's.
func.func @f(%x: i8, %m: memref<2xi8>) {
  affine.for %i = 0 to 1 { affine.store %x, %m[%i] : memref<2xi8> }
  return
}
// run: @f(7, [1, 1]) == [7, 1]
