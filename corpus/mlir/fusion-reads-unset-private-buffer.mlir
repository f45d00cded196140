// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --affine-loop-fusion {in.mlir}
// MLIR 22: --affine-loop-fusion gives a producer a private buffer, though the producer reads the element before it writes it.
func.func @f(%a: memref<2xi32>, %b: memref<1xi32>) {
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 2 {
      %x = affine.load %a[0] : memref<2xi32>
      affine.store %x, %a[%i] : memref<2xi32>
    }
  }
  affine.for %i = 0 to 1 {
    %x = affine.load %a[0] : memref<2xi32>
    affine.store %x, %b[0] : memref<1xi32>
  }
  return
}
// run: @f([1, 2], [3]) == [1, 1], [1]
