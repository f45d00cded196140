// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --int-range-optimizations {in.mlir}
// MLIR 22: range analysis reads the bounds of an unsigned scf.for as signed, so it takes this counter for a
// constant.
func.func @f(%upper: i8) -> i8 {
  %lower = arith.constant 126 : i8
  %one = arith.constant 1 : i8
  %r = scf.for unsigned %i = %lower to %upper step %one iter_args(%last = %upper) -> i8 : i8 {
    scf.yield %i : i8
  }
  return %r : i8
}
// run: @f(-126) == -127
