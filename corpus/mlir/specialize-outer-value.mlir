// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --linalg-specialize-generic-ops {in.mlir}
// MLIR 22: --linalg-specialize-generic-ops crashes on a generic operation with two inputs that yields a value from outside.
#none = affine_map<() -> ()>
func.func @f(%x: i32, %t: tensor<i32>) -> tensor<i32> {
  %r = linalg.generic {indexing_maps = [#none, #none, #none], iterator_types = []} ins(%x, %t : i32, tensor<i32>) outs(%t : tensor<i32>) {
  ^bb0(%a: i32, %b: i32, %c: i32):
    linalg.yield %x : i32
  } -> tensor<i32>
  return %r : tensor<i32>
}
// run: @f(1, 2) == 1
