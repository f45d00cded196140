// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --linalg-specialize-generic-ops {in.mlir}
// MLIR 22: --linalg-specialize-generic-ops makes a linalg.broadcast between a dynamic and a static size,
// which its verifier refuses.
func.func @f(%row: tensor<?xi8>, %out: tensor<2x1xi8>) -> tensor<2x1xi8> {
  %r = linalg.generic {
    indexing_maps = [affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]
  } ins(%row : tensor<?xi8>) outs(%out : tensor<2x1xi8>) {
  ^bb0(%x: i8, %old: i8):
    linalg.yield %x : i8
  } -> tensor<2x1xi8>
  return %r : tensor<2x1xi8>
}
// run: @f([7], [0]:2x1) == [7]:2x1
