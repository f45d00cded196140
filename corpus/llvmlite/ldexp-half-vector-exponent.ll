; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:cpu=x86-64-v4
; fixed: not yet
; llvm.ldexp of a half vector cuts its exponents to 16 bits.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define <4 x half> @f(<4 x half> %v0) {
b0:
  %v1 = call <4 x half> @llvm.ldexp.v4f16.v4i32(<4 x half> %v0, <4 x i32> <i32 0, i32 0, i32 0, i32 32768>)
  ret <4 x half> %v1
}

declare <4 x half> @llvm.ldexp.v4f16.v4i32(<4 x half>, <4 x i32>)

; run: @f(<0.0, 0.0, 0.0, -128.0>) == <0.0, 0.0, 0.0, -inf>
