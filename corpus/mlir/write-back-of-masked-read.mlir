// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --canonicalize {in.mlir}
// MLIR 22: --canonicalize drops a transfer_write of what was read from the same place, though the read had a mask.
func.func @f(%padding: i32, %is_on: i1) -> i32 {
  %mask = vector.broadcast %is_on : i1 to vector<1xi1>
  %c0 = arith.constant 0 : index
  %t = arith.constant dense<7> : tensor<1xi32>
  %v = vector.transfer_read %t[%c0], %padding, %mask : tensor<1xi32>, vector<1xi32>
  %u = vector.transfer_write %v, %t[%c0] : vector<1xi32>, tensor<1xi32>
  %r = tensor.extract %u[%c0] : tensor<1xi32>
  return %r : i32
}
// run: @f(1, 0) == 1
