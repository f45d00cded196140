; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=0,cpu=x86-64-v4
; fixed: not yet
; cause: With AVX-512, code for a short vector of i1 reads a mask register that nothing has written.
; With AVX-512, a select on <2 x i1> reads a mask register that nothing has written.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define <2 x i128> @f(<2 x i128> %v0, <2 x i1> %v1) {
b0:
  %v2 = select <2 x i1> %v1, <2 x i128> <i128 16777216, i128 16777216>, <2 x i128> <i128 0, i128 2596148429267413814265248164610048>
  %v3 = urem <2 x i128> %v0, %v2
  ret <2 x i128> %v3
}

; run: @f(<0, -16777088>, <1, 1>) == <0, 128>
