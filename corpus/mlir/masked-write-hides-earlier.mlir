// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --canonicalize {in.mlir}
// MLIR 22: --canonicalize drops a transfer_write that a later one covers, though that one is under vector.mask.
func.func @f(%v: vector<1xi32>, %is_on: i1) -> i32 {
  %mask = vector.broadcast %is_on : i1 to vector<1xi1>
  %c0 = arith.constant 0 : index
  %t = arith.constant dense<7> : tensor<1xi32>
  %u = vector.transfer_write %v, %t[%c0] {in_bounds = [true]} : vector<1xi32>, tensor<1xi32>
  %w = vector.mask %mask { vector.transfer_write %v, %u[%c0] {in_bounds = [true]} : vector<1xi32>, tensor<1xi32> } : vector<1xi1> -> tensor<1xi32>
  %r = tensor.extract %w[%c0] : tensor<1xi32>
  return %r : i32
}
// run: @f(<5>, 0) == 5
