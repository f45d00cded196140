; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=loop-vectorize
; fixed: not yet
; loop-vectorize reorders two stores of different widths, though the wide one overlaps the last turn's narrow one.
@g = global [273 x i8] zeroinitializer, align 1
define void @f() {
b0:
  br label %b1
b1:
  %v0 = phi i32 [ 0, %b0 ], [ %v3, %b1 ]
  %v1 = sub i32 132, %v0
  %v2 = getelementptr i8, ptr @g, i32 %v1
  store i16 0, ptr %v2, align 1
  store i8 1, ptr %v2, align 1
  %v3 = add i32 %v0, 1
  %v4 = icmp eq i32 %v3, 31
  br i1 %v4, label %b2, label %b1
b2:
  ret void
}
; run: @f()
