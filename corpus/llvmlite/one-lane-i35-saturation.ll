; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0
; fixed: not yet
; cause: An operation on a vector of one integer of an odd width is made in a wider type, as if that were its own.
; llvm.ssub.sat of <1 x i35> saturates at the limits of 64 bits, and so wraps.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define <1 x i35> @f(<1 x i35> %v0) {
b0:
  %v1 = call <1 x i35> @llvm.ssub.sat.v1i35(<1 x i35> %v0, <1 x i35> <i35 -17179869183>)
  ret <1 x i35> %v1
}

declare <1 x i35> @llvm.ssub.sat.v1i35(<1 x i35>, <1 x i35>)

; run: @f(<0x3ffffffff>) == <0x3ffffffff>
