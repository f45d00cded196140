; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=loop-reduce
; fixed: not yet
; loop-reduce leaves a nest out of LCSSA form when the inner loop has two exits to one block, and an
; assertion fails.
target datalayout = "e-n8:16:32:64"
declare void @leave(i8)
define void @f(i8 %step) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  %count = phi i8 [ 0, %outer ], [ %once, %latch ]
  %once = add i8 %count, %step
  %twice = add i8 %once, %step
  br i1 false, label %latch, label %left
latch:
  br i1 false, label %inner, label %left
left:
  %last = phi i8 [ %once, %latch ], [ %twice, %inner ]
  call void @leave(i8 %last)
  br label %outer
}
; given: @leave(...) exits
; run: @f(3)
