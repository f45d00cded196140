// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --canonicalize {in.mlir}
// MLIR 22: --canonicalize rebuilds a rank-reducing extract_slice without its first unit dimension, whichever the original
// dropped, and then casts ?x1 to 1x?.
func.func @f(%t: tensor<1x?x1xi32>, %n: index) -> tensor<1x?xi32> {
  %zero = arith.constant 0 : index
  %r = tensor.extract_slice %t[%zero, 0, 0] [1, %n, 1] [1, 1, 1] : tensor<1x?x1xi32> to tensor<1x?xi32>
  return %r : tensor<1x?xi32>
}
// run: @f([[[1], [2]]], 2) == [[1, 2]]
