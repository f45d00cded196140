// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --linalg-fuse-elementwise-ops {in.mlir}
// MLIR 22: --linalg-fuse-elementwise-ops fuses a producer that reads its output into a consumer that broadcasts it, so the
// update is applied again in each turn.
func.func @f(%start: tensor<i32>, %row: tensor<2xi32>) -> tensor<2xi32> {
  %twice = linalg.generic {indexing_maps = [affine_map<() -> ()>], iterator_types = []} outs(%start : tensor<i32>) {
  ^bb0(%old: i32):
    %new = arith.addi %old, %old : i32
    linalg.yield %new : i32
  } -> tensor<i32>
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> ()>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%twice : tensor<i32>) outs(%row : tensor<2xi32>) {
  ^bb0(%x: i32, %unused: i32):
    linalg.yield %x : i32
  } -> tensor<2xi32>
  return %r : tensor<2xi32>
}
// run: @f(1, [0, 0]) == [2, 2]
