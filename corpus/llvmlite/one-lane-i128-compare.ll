; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none
; fixed: not yet
; A comparison of <1 x i128> with 10 is made with 2^64 + 9.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define <1 x i1> @f(<1 x i128> %v0) {
b0:
  %v1 = icmp sge <1 x i128> %v0, <i128 10>
  ret <1 x i1> %v1
}

; run: @f(<12>) == <1>
