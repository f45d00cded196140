; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=early-cse
; fixed: not yet
; early-cse knows that x is above 0 as an unsigned number, and concludes that a samesign x + x is never below x.
define i1 @f(i8 %x) {
entry:
  %is_set = icmp ugt i8 %x, 0
  br i1 %is_set, label %set, label %clear
set:
  %twice = add nsw i8 %x, %x
  %shrinks = icmp samesign slt i8 %twice, %x
  ret i1 %shrinks
clear:
  ret i1 false
}
; run: @f(-1) == 1
