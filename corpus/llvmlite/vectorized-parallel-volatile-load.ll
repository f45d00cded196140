; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,cpu=x86-64-v4,passes=loop-vectorize
; fixed: not yet
; loop-vectorize fails an assertion on a volatile load in a loop that is marked as parallel.
target triple = "x86_64-unknown-linux-gnu"
@ports = global [256 x i32] zeroinitializer
define void @f() {
entry:
  br label %turn
turn:
  %i = phi i64 [ 0, %entry ], [ %next, %turn ]
  %port = getelementptr i32, ptr @ports, i64 %i
  %seen = load volatile i32, ptr %port, !llvm.access.group !0
  %next = add i64 %i, 1
  %is_done = icmp eq i64 %next, 256
  br i1 %is_done, label %done, label %turn, !llvm.loop !1
done:
  ret void
}
!0 = distinct !{}
!1 = distinct !{!1, !2}
!2 = !{!"llvm.loop.parallel_accesses", !0}
; run: @f()
