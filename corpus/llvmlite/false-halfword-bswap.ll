; format: 1
; origin: https://github.com/llvm/llvm-project/issues/55484
; fails: llvmlite@0.43.0:opt=none
; fixed: llvmlite@0.44.0
; Two shifts by 8 are taken for a byte swap although bits 16..23 matter.
define i32 @f(i32 %v) {
  %up = shl i32 %v, 8
  %down = lshr i32 %v, 8
  %mix = or i32 %up, %down
  %top = shl i32 %mix, 16
  %out = ashr i32 %top, 16
  ret i32 %out
}
; run: @f(5570818) == 22273
