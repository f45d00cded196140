// format: 1
// origin: found by difftest
// transform: mlir-opt-22 '--pass-pipeline=builtin.module(func.func(affine-loop-unroll{unroll-factor=-1}))' {in.mlir}
// MLIR 22: full unrolling gives a loop's result the initial value, where the body yields another of its
// carried values.
func.func @f(%x: i8) -> i8 {
  %last, %before = affine.for %i = 0 to 2 iter_args(%a = %x, %b = %x) -> (i8, i8) {
    %next = arith.addi %a, %x : i8
    affine.yield %next, %a : i8, i8
  }
  return %before : i8
}
// run: @f(1) == 2
