// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --scf-for-loop-range-folding {in.mlir}
// MLIR 22: --scf-for-loop-range-folding multiplies a loop's bounds and its step by a factor that may be
// negative.
func.func @f(%upper: index, %factor: index) -> index {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %r = scf.for %i = %zero to %upper step %one iter_args(%last = %zero) -> index {
    %product = arith.muli %i, %factor : index
    scf.yield %product : index
  }
  return %r : index
}
// run: @f(2, -1) == -1
