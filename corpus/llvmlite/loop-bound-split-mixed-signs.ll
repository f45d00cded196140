; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=loop-bound-split
; fixed: not yet
; loop-bound-split takes the bound of an unsigned comparison for that of a signed exit, so the loop ends early.
@cells = global [8 x i8] zeroinitializer
define void @f() {
entry:
  br label %turn
turn:
  %i = phi i8 [ 0, %entry ], [ %next, %latch ]
  %is_low = icmp ult i8 %i, 200
  br i1 %is_low, label %low, label %high
low:
  %cell = getelementptr i8, ptr @cells, i8 %i
  store i8 1, ptr %cell
  br label %latch
high:
  br label %latch
latch:
  %next = add i8 %i, 1
  %is_done = icmp sge i8 %next, 5
  br i1 %is_done, label %done, label %turn
done:
  ret void
}
; run: @f()
