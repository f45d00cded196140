// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --generate-runtime-verification {in.mlir}
// MLIR 22 crashes as it builds the checks of a subview.
func.func @f(%m: memref<2xi32>) -> i32 {
  %zero = arith.constant 0 : index
  %view = memref.subview %m[0][1][1] : memref<2xi32> to memref<1xi32, strided<[1]>>
  %r = memref.load %view[%zero] : memref<1xi32, strided<[1]>>
  return %r : i32
}
// run: @f([5, 6]) == 5, [5, 6]
