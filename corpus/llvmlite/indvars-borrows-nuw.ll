; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=indvars
; fixed: not yet
; indvars gives a counter that wraps the nuw of its twin, and so removes the loop's only exit.
define i8 @f() {
entry:
  br label %turn
turn:
  %wrapping = phi i8 [ 250, %entry ], [ %next, %turn ]
  %twin = phi i8 [ 250, %entry ], [ %twin_next, %turn ]
  %next = add i8 %wrapping, 1
  %twin_next = add nuw i8 %twin, 1
  %has_wrapped = icmp ult i8 %wrapping, 2
  br i1 %has_wrapped, label %done, label %turn
done:
  ret i8 %twin_next
}
; run: @f() == poison
