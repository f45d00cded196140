// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --one-shot-bufferize=bufferize-function-boundaries {in.mlir}
// MLIR 22 folds a cast into the function's result type, and leaves its calls with the old type. The output is invalid.
func.func private @forget_size(%m: memref<4xi32>) -> memref<?xi32> {
  %any = memref.cast %m : memref<4xi32> to memref<?xi32>
  return %any : memref<?xi32>
}
func.func @f() -> index {
  %zero = arith.constant 0 : index
  %m = memref.alloca() : memref<4xi32>
  %any = func.call @forget_size(%m) : (memref<4xi32>) -> memref<?xi32>
  %size = memref.dim %any, %zero : memref<?xi32>
  return %size : index
}
// run: @f() == 4
