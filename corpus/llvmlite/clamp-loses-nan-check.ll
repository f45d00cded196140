; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=instcombine
; fixed: not yet
; instcombine takes two selects for the same maximum and drops the second, which is the one that replaces a
; NaN.
define float @f(float %x) {
  %is_low = fcmp olt float %x, -2.0
  %raised = select i1 %is_low, float -2.0, float %x
  %is_high = fcmp ogt float %raised, -2.0
  %result = select i1 %is_high, float %raised, float -2.0
  ret float %result
}
; run: @f(0x7fc00000) == -2.0
