; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=reassociate
; fixed: not yet
; reassociate turns `shl nuw nsw` of an i1 into a product that keeps nsw, and -1 times -1 overflows.
define i1 @f(i1 %x) {
  %same = shl nuw nsw i1 %x, false
  %other = add i1 %same, true
  ret i1 %other
}
; run: @f(1) == 0
