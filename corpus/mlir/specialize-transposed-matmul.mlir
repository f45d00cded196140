// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --linalg-specialize-generic-ops {in.mlir}
// MLIR 22: --linalg-specialize-generic-ops makes a plain linalg.matmul of a product whose second operand is transposed.
func.func @f(%a: tensor<1x2xi32>, %b: tensor<2x2xi32>, %c: tensor<1x2xi32>) -> tensor<1x2xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>],
                       iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : tensor<1x2xi32>, tensor<2x2xi32>) outs(%c : tensor<1x2xi32>) {
  ^bb0(%x: i32, %y: i32, %total: i32):
    %product = arith.muli %x, %y : i32
    %sum = arith.addi %total, %product : i32
    linalg.yield %sum : i32
  } -> tensor<1x2xi32>
  return %r : tensor<1x2xi32>
}
// run: @f([[1, 0]], [[1, 2], [3, 4]], [[0, 0]]) == [[1, 3]]
