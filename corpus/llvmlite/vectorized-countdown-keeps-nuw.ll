; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=loop-vectorize
; fixed: not yet
; loop-vectorize turns a counter's `sub nuw 1` into `add nuw -4`, which always wraps, so its lanes become poison.
@cells = global [100 x i16] zeroinitializer
define void @f() {
entry:
  br label %turn
turn:
  %left = phi i32 [ 48, %entry ], [ %fewer, %turn ]
  %offset = shl i32 %left, 1
  %cell = getelementptr i8, ptr @cells, i32 %offset
  store i8 7, ptr %cell
  %fewer = sub nuw i32 %left, 1
  %is_done = icmp eq i32 %fewer, 0
  br i1 %is_done, label %done, label %turn
done:
  ret void
}
; run: @f()
