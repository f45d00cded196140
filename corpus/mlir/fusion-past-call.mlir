// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --affine-loop-fusion {in.mlir}
// MLIR 22: --affine-loop-fusion moves a producer past a call that writes its buffer.
func.func private @clear(%m: memref<i8>) {
  %zero = arith.constant 0 : i8
  memref.store %zero, %m[] : memref<i8>
  return
}
func.func @f(%x: i8, %m: memref<i8>, %out: memref<i8>) {
  affine.for %i = 0 to 1 { affine.store %x, %m[] : memref<i8> }
  call @clear(%m) : (memref<i8>) -> ()
  affine.for %i = 0 to 1 {
    %v = affine.load %m[] : memref<i8>
    affine.store %v, %out[] : memref<i8>
  }
  return
}
// run: @f(1, 5, 5) == 0, 0
