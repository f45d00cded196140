// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --affine-data-copy-generate=generate-dma=false {in.mlir}
// MLIR 22: --affine-data-copy-generate copies a buffer back at the end of the block, after it has been freed.
func.func @f(%x: i8) {
  %m = memref.alloc() : memref<1xi8>
  affine.store %x, %m[0] : memref<1xi8>
  memref.dealloc %m : memref<1xi8>
  return
}
// run: @f(0)
