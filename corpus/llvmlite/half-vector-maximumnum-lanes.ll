; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=0,opt=none
; fixed: not yet
; cause: At code generator level 0, a vector of half that one intrinsic hands to the next loses a lane.
; At code generator level 0, a vector of half that one llvm.maximumnum hands to the next loses a lane.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define { <3 x half> } @f() {
b0:
  br label %b1
b1:
  %v0 = call <3 x half> @llvm.maximumnum.v3f16(<3 x half> zeroinitializer, <3 x half> <half 0.0, half 0.0, half 1024.0>)
  %v1 = call <3 x half> @llvm.maximumnum.v3f16(<3 x half> %v0, <3 x half> zeroinitializer)
  br label %b2
b2:
  %v2 = insertvalue { <3 x half> } poison, <3 x half> %v1, 0
  ret { <3 x half> } %v2
}

declare <3 x half> @llvm.maximumnum.v3f16(<3 x half>, <3 x half>)

; run: @f() == <0.0, 0.0, 1024.0>
