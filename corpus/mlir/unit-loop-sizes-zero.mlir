// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --linalg-fold-unit-extent-dims {in.mlir}
// MLIR 22: --linalg-fold-unit-extent-dims indexes a dynamic dimension of size 1 by the constant 0, and then takes that for its size.
func.func @f(%x: tensor<?x1xi32>, %z: tensor<1x1x?xi32>) -> tensor<1x1x?xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j, k)>],
                       iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%x : tensor<?x1xi32>) outs(%z : tensor<1x1x?xi32>) {
  ^bb0(%a: i32, %b: i32):
    %sum = arith.addi %a, %b : i32
    linalg.yield %sum : i32
  } -> tensor<1x1x?xi32>
  return %r : tensor<1x1x?xi32>
}
// run: @f([[1]], [[[2]]]) == [[[3]]]
