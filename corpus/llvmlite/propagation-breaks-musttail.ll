; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=correlated-propagation
; fixed: not yet
; correlated-propagation returns a constant in place of the result of a musttail call, which is invalid.
define range(i8 5, 6) i8 @five() {
  ret i8 5
}

define i8 @f() {
  %result = musttail call i8 @five()
  ret i8 %result
}
; run: @f() == 5
