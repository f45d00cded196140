// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --affine-data-copy-generate=generate-dma=false {in.mlir}
// MLIR 22: --affine-data-copy-generate sizes its buffer by the scalar accesses, and sends a vector store
// there too.
func.func @f(%v: vector<2xi8>, %x: i8, %m: memref<2xi8>) {
  affine.store %x, %m[0] : memref<2xi8>
  affine.vector_store %v, %m[0] : memref<2xi8>, vector<2xi8>
  return
}
// run: @f(<1, 2>, 3, [0, 0]) == [1, 2]
