// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --arith-int-range-narrowing=int-bitwidths-supported=8 {in.mlir}
// MLIR 22: --arith-int-range-narrowing narrows a shift whose count is too large for the narrow type.
func.func @f(%x: i32) -> i32 {
  %c31 = arith.constant 31 : i32
  %small = arith.andi %x, %c31 : i32
  %r = arith.shrsi %small, %small : i32
  return %r : i32
}
// run: @f(31) == 0
