; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=loop-reduce
; fixed: not yet
; loop-reduce makes a countdown count up from below zero, and leaves samesign on its comparison.
define i8 @f() {
entry:
  br label %turn
turn:
  %left = phi i8 [ 3, %entry ], [ %fewer, %turn ]
  %fewer = add i8 %left, -1
  %is_done = icmp samesign eq i8 %left, 0
  br i1 %is_done, label %done, label %turn
done:
  ret i8 1
}
; run: @f() == 1
