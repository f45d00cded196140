; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0
; fixed: not yet
; cause: An operation on a vector of one integer of an odd width is made in a wider type, as if that were its own.
; A rotation of <1 x i62> is made in 64 bits.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define <1 x i62> @f(<1 x i62> %v0) {
b0:
  %v1 = call <1 x i62> @llvm.fshl.v1i62(<1 x i62> %v0, <1 x i62> %v0, <1 x i62> <i62 44>)
  ret <1 x i62> %v1
}

declare <1 x i62> @llvm.fshl.v1i62(<1 x i62>, <1 x i62>, <1 x i62>)

; run: @f(<0x109348debd9f4292>) == <0x34292424d237af67>
