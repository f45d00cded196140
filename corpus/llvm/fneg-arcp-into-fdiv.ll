; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=instcombine
; fixed: not yet
; cause: instcombine folds a negation into its operand, and gives that fast-math flags which only the negation had.
; instcombine folds a negation into a strict division and keeps its arcp, so the division becomes an inexact
; product.
define double @f(double %x) {
  %quotient = fdiv double %x, -10.0
  %negated = fneg arcp double %quotient
  ret double %negated
}
; run: @f(3.0) == 0.3
