; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,run=no,target=aarch64_be
; fixed: not yet
; On big-endian AArch64, lowering fails an assertion when a <2 x i16> argument goes on the stack.
target triple = "aarch64_be-unknown-linux-gnu"

define <2 x i32> @f(<2 x i16> %v0, <8 x i8> %v1, <8 x i32> %v2, <8 x i32> %v3, <8 x i32> %v4, <2 x i16> %v5) {
b0:
  %v6 = zext <2 x i16> %v5 to <2 x i32>
  ret <2 x i32> %v6
}
