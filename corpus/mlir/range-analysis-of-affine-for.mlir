// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --int-range-optimizations {in.mlir}
// MLIR 22: --int-range-optimizations crashes on an affine.for whose bounds are not constants.
func.func @f(%n: index) -> index {
  %r = affine.for %i = 0 to %n iter_args(%last = %n) -> index { affine.yield %i : index }
  return %r : index
}
// run: @f(3) == 2
