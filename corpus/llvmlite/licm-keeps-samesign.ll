; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=licm
; fixed: not yet
; licm moves a constant to the other side of a comparison, and leaves samesign on it.
define i8 @f() {
entry:
  br label %turn
turn:
  %x = phi i8 [ 1, %entry ], [ 0, %turn ]
  %sum = phi i8 [ 0, %entry ], [ %more, %turn ]
  %next = add nsw i8 %x, 1
  %is_positive = icmp samesign sgt i8 %next, 0
  %step = zext i1 %is_positive to i8
  %more = add i8 %sum, %step
  br i1 true, label %done, label %turn
done:
  ret i8 %more
}
; run: @f() == 1
