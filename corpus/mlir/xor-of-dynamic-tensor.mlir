// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --canonicalize {in.mlir}
// MLIR 22: x ^ x on a tensor of a dynamic shape folds to a dense constant of that shape, which MLIR itself cannot read.
func.func @f(%t: tensor<?xi32>) -> tensor<?xi32> {
  %r = arith.xori %t, %t : tensor<?xi32>
  return %r : tensor<?xi32>
}
// run: @f([1, 2]) == [0, 0]
