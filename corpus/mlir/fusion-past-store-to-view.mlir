// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --affine-loop-fusion {in.mlir}
// MLIR 22: --affine-loop-fusion does not follow casts and views, so it moves a producer past a store to the
// same buffer.
func.func @f(%x: i8, %y: i8, %m: memref<1xi8>) {
  %zero = arith.constant 0 : index
  affine.for %i = 0 to 1 { affine.store %x, %m[0] : memref<1xi8> }
  %view = memref.cast %m : memref<1xi8> to memref<?xi8>
  memref.store %y, %view[%zero] : memref<?xi8>
  affine.for %i = 0 to 1 { %unused = affine.load %m[0] : memref<1xi8> }
  return
}
// run: @f(1, 2, [0]) == [2]
