// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --int-range-optimizations {in.mlir}
// MLIR 22: --int-range-optimizations takes a shared output of scf.forall for the constant that it starts as.
func.func @f(%t: tensor<1xi8>) -> tensor<1xi8> {
  %zeros = arith.constant dense<0> : tensor<1xi8>
  %r = scf.forall (%i) in (1) shared_outs(%out = %zeros) -> tensor<1xi8> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %t into %out[0] [1] [1] : tensor<1xi8> into tensor<1xi8>
    }
  }
  return %r : tensor<1xi8>
}
// run: @f([7]) == [7]
