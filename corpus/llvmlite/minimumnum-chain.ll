; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:cpu=x86-64-v4
; fixed: not yet
; cause: maximumnum or minimumnum of another one and a NaN returns the NaN.
; minimumnum of a minimumnum and a NaN returns the NaN.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define float @f(float %v0, float %v1) {
b0:
  %v2 = call float @llvm.minimumnum.f32(float %v0, float 0.0)
  %v3 = call float @llvm.minimumnum.f32(float %v2, float %v1)
  ret float %v3
}

declare float @llvm.minimumnum.f32(float, float)

; run: @f(0.0, 0x7fc00000) == 0.0
