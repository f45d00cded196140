; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:cpu=x86-64-v4,opt=none
; fixed: not yet
; The code generator cannot emit a register copy for a <1 x i1> argument.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define internal <1 x i1> @f(<1 x i1> %v0) {
b0:
  ret <1 x i1> zeroinitializer
}

define void @f1(i32 %v0, <1 x i1> %v1) {
b0:
  switch i32 %v0, label %b2 [
    i32 -2147483616, label %b1
  ]
b1:
  br label %b2
b2:
  %v2 = phi i8 [ 1, %b0 ], [ 0, %b1 ]
  store i8 %v2, ptr null, align 2
  %v3 = call <1 x i1> @f(<1 x i1> %v1)
  ret void
}
