; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0
; fixed: not yet
; cause: instcombine folds a negation into its operand, and gives that fast-math flags which only the negation had.
; transform: opt-22 -O2 -S {in.ll}
; LLVM 22: instcombine folds the negation into the addition and keeps its ninf. The addition has infinite
; operands where the negation had only a NaN, so the result becomes poison.
define i1 @f(float %x) {
  %sum = fadd float %x, 0x7FF0000000000000
  %negated = fneg ninf nsz float %sum
  %is_nan = fcmp uno float %negated, 0.0
  ret i1 %is_nan
}
; run: @f(-inf) == 1
