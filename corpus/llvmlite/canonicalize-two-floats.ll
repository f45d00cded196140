; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0
; fixed: not yet
; The code generator crashes on llvm.canonicalize of <2 x float>.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define <2 x float> @f(<2 x float> %v0) {
b0:
  %v1 = call <2 x float> @llvm.canonicalize.v2f32(<2 x float> %v0)
  ret <2 x float> %v1
}

declare <2 x float> @llvm.canonicalize.v2f32(<2 x float>)
