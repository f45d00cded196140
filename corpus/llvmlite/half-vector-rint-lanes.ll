; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=0,cpu=x86-64-v2,opt=none
; fixed: not yet
; cause: At code generator level 0, a vector of half that one intrinsic hands to the next loses a lane.
; At code generator level 0, a vector of half that one llvm.rint hands to the next loses a lane.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define { <4 x half> } @f() {
b0:
  br label %b1
b1:
  %v0 = call <4 x half> @llvm.rint.v4f16(<4 x half> <half 0.0, half 0.0, half 0.0, half 0xH7C00>)
  %v1 = call <4 x half> @llvm.rint.v4f16(<4 x half> %v0)
  br label %b2
b2:
  %v2 = insertvalue { <4 x half> } poison, <4 x half> %v1, 0
  ret { <4 x half> } %v2
}

declare <4 x half> @llvm.rint.v4f16(<4 x half>)

; run: @f() == <0.0, 0.0, 0.0, inf>
