// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --one-shot-bufferize=bufferize-function-boundaries {in.mlir}
// MLIR 22: --one-shot-bufferize updates an earlier block's argument in place, although it is read later.
func.func @f(%t: tensor<i32>, %x: i32) -> (tensor<i32>, i32) {
  cf.br ^next(%t : tensor<i32>)
^next(%same: tensor<i32>):
  cf.br ^last
^last:
  %updated = tensor.insert %x into %same[] : tensor<i32>
  %old = tensor.extract %same[] : tensor<i32>
  return %updated, %old : tensor<i32>, i32
}
// run: @f(1, 2) == 2, 1
