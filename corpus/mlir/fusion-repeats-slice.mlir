// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --affine-loop-fusion {in.mlir}
// MLIR 22: --affine-loop-fusion runs a slice of a producer again in its consumer, though the producer has
// overwritten what that slice reads.
func.func @f(%x: i8, %m: memref<2xi8>, %out: memref<i8>) {
  affine.for %i = 0 to 2 {
    %old = affine.load %m[0] : memref<2xi8>
    %new = arith.xori %old, %x : i8
    affine.store %new, %m[%i] : memref<2xi8>
  }
  affine.for %i = 0 to 1 {
    %v = affine.load %m[0] : memref<2xi8>
    affine.store %v, %out[] : memref<i8>
  }
  return
}
// run: @f(1, [0, 0], 0) == [1, 0], 1
