// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --one-shot-bufferize {in.mlir}
// MLIR 22: --one-shot-bufferize turns a pad into a subview, which its verifier refuses where a dimension is
// empty.
func.func @f(%x: i8, %t: tensor<1x0xi8>) -> tensor<2x0xi8> {
  %r = tensor.pad %t low[0, 0] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : i8
  } : tensor<1x0xi8> to tensor<2x0xi8>
  return %r : tensor<2x0xi8>
}
// run: @f(0, []:1x0) == []:2x0
