; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=slp-vectorizer
; fixed: not yet
; slp-vectorizer narrows truncations to 16 bits for two lanes, and the other two lanes lose their upper bits.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g = global [72 x i8] zeroinitializer, align 64

define void @f(i64 %v0) "target-cpu"="x86-64-v4" {
b0:
  %v1 = trunc i64 %v0 to i32
  %v2 = and i32 0, 0
  %v3 = shl i32 %v1, %v2
  %v4 = trunc i32 %v3 to i16
  %v5 = trunc i64 %v0 to i16
  %v6 = or i16 %v4, %v5
  %v7 = zext i16 %v6 to i32
  %v8 = mul i32 %v7, 0
  %v9 = zext i32 %v8 to i64
  %v10 = getelementptr i8, ptr @g, i64 32
  store i64 %v9, ptr %v10, align 8
  %v11 = trunc i64 %v0 to i32
  %v12 = and i32 0, 0
  %v13 = and i32 %v12, 0
  %v14 = shl i32 %v11, %v13
  %v15 = trunc i32 %v14 to i16
  %v16 = trunc i64 %v0 to i16
  %v17 = or i16 %v15, %v16
  %v18 = zext i16 %v17 to i32
  %v19 = mul i32 %v18, 0
  %v20 = zext i32 %v19 to i64
  %v21 = getelementptr i8, ptr @g, i64 40
  store i64 %v20, ptr %v21, align 8
  %v22 = trunc i64 %v0 to i32
  %v23 = mul i32 0, %v22
  %v24 = zext i32 %v23 to i64
  %v25 = getelementptr i8, ptr @g, i64 48
  store i64 %v24, ptr %v25, align 8
  %v26 = trunc i64 %v0 to i32
  %v27 = mul i32 1, %v26
  %v28 = zext i32 %v27 to i64
  %v29 = getelementptr i8, ptr @g, i64 56
  store i64 %v28, ptr %v29, align 8
  ret void
}

; run: @f(0x510ed901d8795342)
