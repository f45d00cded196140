// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --arith-int-range-narrowing=int-bitwidths-supported=8 {in.mlir}
// MLIR 22: --arith-int-range-narrowing takes any width that the operands fit, signed or not, whichever way
// the operation reads them. Here 255 becomes -1 for a signed comparison.
func.func @f(%x: i32) -> i1 {
  %c255 = arith.constant 255 : i32
  %byte = arith.minui %x, %c255 : i32
  %r = arith.cmpi sgt, %byte, %c255 : i32
  return %r : i1
}
// run: @f(0) == 0
