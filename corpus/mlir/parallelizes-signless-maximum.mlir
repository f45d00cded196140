// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --affine-parallelize=parallel-reductions {in.mlir}
// MLIR 22: --affine-parallelize makes a maxs reduction of signless integers, which the verifier of
// affine.parallel refuses.
func.func @f(%x: i8) -> i8 {
  %r = affine.for %i = 0 to 2 iter_args(%most = %x) -> i8 {
    %next = arith.maxsi %most, %x : i8
    affine.yield %next : i8
  }
  return %r : i8
}
// run: @f(1) == 1
