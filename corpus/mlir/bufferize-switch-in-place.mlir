// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --one-shot-bufferize=bufferize-function-boundaries {in.mlir}
// MLIR 22: --one-shot-bufferize misses that the result of scf.index_switch is what a region yields, and updates it in place
// although that tensor is read later.
func.func @f(%t: tensor<i32>, %which: index, %x: i32) -> (tensor<i32>, tensor<i32>) {
  %same = scf.index_switch %which -> tensor<i32>
  case 0 { scf.yield %t : tensor<i32> }
  default { scf.yield %t : tensor<i32> }
  %updated = tensor.insert %x into %same[] : tensor<i32>
  return %updated, %t : tensor<i32>, tensor<i32>
}
// run: @f(1, 0, 2) == 2, 1
