// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --affine-scalrep {in.mlir}
// MLIR 22: --affine-scalrep replaces a load in an else region by an earlier one, past a store to the same element.
func.func @f(%x: i32, %m: memref<1xi32>) -> i32 {
  %old = affine.load %m[0] : memref<1xi32>
  %r = affine.if affine_set<() : (-1 >= 0)>() -> i32 {
    affine.yield %x : i32
  } else {
    affine.store %x, %m[0] : memref<1xi32>
    %new = affine.load %m[0] : memref<1xi32>
    %sum = arith.addi %old, %new : i32
    affine.yield %sum : i32
  }
  return %r : i32
}
// run: @f(10, [1]) == 11, [10]
