// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --affine-loop-fusion {in.mlir}
// MLIR 22: --affine-loop-fusion first interchanges loops by their affine accesses alone, and so reorders the
// other ones.
func.func @f(%x: i8, %m: memref<2xi8>) {
  %zero = arith.constant 0 : index
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 2 {
      affine.store %x, %m[%j] : memref<2xi8>
      %old = memref.load %m[%zero] : memref<2xi8>
      %new = arith.addi %old, %old : i8
      memref.store %new, %m[%zero] : memref<2xi8>
    }
  }
  affine.for %i = 0 to 0 {}
  return
}
// run: @f(1, [0, 0]) == [4, 1]
