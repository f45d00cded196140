// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --affine-loop-fusion {in.mlir}
// MLIR 22: --affine-loop-fusion sizes a private buffer by the element that the producer stores, and sends a
// load of another element there.
func.func @f(%x: i8, %a: memref<2xi8>, %b: memref<2xi8>) {
  affine.for %i = 0 to 2 {
    affine.store %x, %a[%i] : memref<2xi8>
    affine.store %x, %b[1] : memref<2xi8>
  }
  affine.for %i = 0 to 1 {
    %v = affine.load %b[0] : memref<2xi8>
    affine.store %v, %a[0] : memref<2xi8>
  }
  return
}
// run: @f(7, [0, 0], [3, 3]) == [3, 7], [3, 7]
