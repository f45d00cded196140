// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --linalg-specialize-generic-ops {in.mlir}
// MLIR 22: --linalg-specialize-generic-ops looks through any unary operation in a product's body, and drops
// it.
func.func @f(%a: tensor<1x1xi8>, %c: tensor<1x1xi32>) -> tensor<1x1xi32> {
  %r = linalg.generic {
    indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
    iterator_types = ["parallel", "parallel", "reduction"]
  } ins(%a, %a : tensor<1x1xi8>, tensor<1x1xi8>) outs(%c : tensor<1x1xi32>) {
  ^bb0(%x: i8, %y: i8, %sum: i32):
    %unsigned = arith.extui %x : i8 to i32
    %signed = arith.extsi %y : i8 to i32
    %product = arith.muli %unsigned, %signed : i32
    %next = arith.addi %sum, %product : i32
    linalg.yield %next : i32
  } -> tensor<1x1xi32>
  return %r : tensor<1x1xi32>
}
// run: @f([[-1]], [[0]]) == [[-255]]
