// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --canonicalize {in.mlir}
// MLIR 22: --canonicalize forwards a written vector to a transfer_read under vector.mask, which should give its padding.
func.func @f(%v: vector<1xi32>, %padding: i32, %mask: vector<1xi1>) -> vector<1xi32> {
  %c0 = arith.constant 0 : index
  %t = tensor.empty() : tensor<1xi32>
  %u = vector.transfer_write %v, %t[%c0] {in_bounds = [true]} : vector<1xi32>, tensor<1xi32>
  %r = vector.mask %mask { vector.transfer_read %u[%c0], %padding : tensor<1xi32>, vector<1xi32> } : vector<1xi1> -> vector<1xi32>
  return %r : vector<1xi32>
}
// run: @f(<5>, 1, <0>) == <1>
