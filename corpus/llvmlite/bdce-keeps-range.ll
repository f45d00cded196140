; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=bdce
; fixed: not yet
; bdce zeroes an operand whose bits nobody reads, and leaves the call's range, which the result then misses.
define i8 @f(i16 %x) {
  %turned = call range(i16 -32768, 0) i16 @llvm.fshl.i16(i16 %x, i16 %x, i16 15)
  %low = trunc i16 %turned to i8
  ret i8 %low
}
; run: @f(-1) == -1
