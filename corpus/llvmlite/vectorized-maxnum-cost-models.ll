; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,cpu=x86-64-v4,passes=loop-vectorize
; fixed: not yet
; loop-vectorize fails the assertion that its two cost models agree, on a short llvm.maxnum reduction.
target triple = "x86_64-unknown-linux-gnu"
define float @f(i8 %v0, ptr %v1) "target-cpu"="x86-64-v4" {
b0:
  %v2 = and i8 %v0, 44
  %v3 = icmp eq i8 %v2, 0
  br i1 %v3, label %b3, label %b1
b1:
  %v4 = phi i8 [ %v8, %b1 ], [ 0, %b0 ]
  %v5 = phi float [ %v7, %b1 ], [ 0.0, %b0 ]
  %v6 = load float, ptr %v1, align 4
  %v7 = call float @llvm.maxnum.f32(float %v6, float %v5)
  %v8 = add i8 %v4, 1
  %v9 = icmp eq i8 %v8, %v2
  br i1 %v9, label %b2, label %b1
b2:
  ret float %v7
b3:
  ret float 0.0
}
declare float @llvm.maxnum.f32(float, float)
