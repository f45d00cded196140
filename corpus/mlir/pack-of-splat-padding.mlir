// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --canonicalize {in.mlir}
// MLIR 22: --canonicalize folds linalg.pack of a splat constant to a splat, and forgets a padding value that is no constant.
func.func @f(%padding: i32, %room: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %zeros = arith.constant dense<0> : tensor<3xi32>
  %r = linalg.pack %zeros padding_value(%padding : i32) inner_dims_pos = [0] inner_tiles = [2] into %room : tensor<3xi32> -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}
// run: @f(7, [[0, 0], [0, 0]]) == [[0, 0], [0, 7]]
