; format: 1
; origin: found by difftest
; fails: llvmlite@0.44.0:opt=2
; fixed: llvmlite@0.45.1
; dse deletes a masked store for a later one with the same pointer and mask, although that has narrower lanes.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

@g = global [8 x i8] zeroinitializer, align 8

define void @f() {
b0:
  call void @llvm.masked.store.v4i16.p0(<4 x i16> <i16 1, i16 2, i16 3, i16 4>, ptr @g, i32 1, <4 x i1> <i1 true, i1 false, i1 true, i1 true>)
  call void @llvm.masked.store.v4i8.p0(<4 x i8> zeroinitializer, ptr @g, i32 1, <4 x i1> <i1 true, i1 false, i1 true, i1 true>)
  ret void
}

define i64 @bytes() {
b0:
  %all = load i64, ptr @g, align 8
  ret i64 %all
}

declare void @llvm.masked.store.v4i16.p0(<4 x i16>, ptr, i32, <4 x i1>)
declare void @llvm.masked.store.v4i8.p0(<4 x i8>, ptr, i32, <4 x i1>)

; run: @f()
; run: @bytes() == 0x0004000300000000
