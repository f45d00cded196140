; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=instcombine
; fixed: not yet
; cause: instcombine folds a negation into its operand, and gives that fast-math flags which only the negation had.
; A number divided by an infinity is zero, but its negation becomes poison.
define double @f(double %x) {
  %zero = fdiv double %x, 0xFFF0000000000000
  %negated = fneg ninf double %zero
  ret double %negated
}
; run: @f(1.0) == 0.0
