; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none
; fixed: not yet
; cause: An operation on a vector of one integer of an odd width is made in a wider type, as if that were its own.
; A signed division of <1 x i2> by -1 divides by 3.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define <1 x i2> @f(<1 x i2> %v0) {
b0:
  %v1 = sdiv <1 x i2> %v0, <i2 -1>
  ret <1 x i2> %v1
}

; run: @f(<1>) == <-1>
