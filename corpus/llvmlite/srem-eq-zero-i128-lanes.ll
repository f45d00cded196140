; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0
; fixed: not yet
; A remainder by 1 is always 0, but in a vector of i128 the test for that is false.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define <2 x i1> @f(<2 x i128> %v0) {
b0:
  %v1 = srem <2 x i128> %v0, <i128 1, i128 12>
  %v2 = icmp eq <2 x i128> %v1, zeroinitializer
  ret <2 x i1> %v2
}

; run: @f(<0, 0>) == <1, 1>
