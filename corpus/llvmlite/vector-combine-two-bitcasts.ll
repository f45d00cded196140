; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0
; fixed: not yet
; vector-combine fails an assertion on two bitcasts of a shuffle of 24-bit lanes.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define <3 x float> @f(<4 x i24> %v0) {
b0:
  %v1 = shufflevector <4 x i24> %v0, <4 x i24> zeroinitializer, <4 x i32> <i32 1, i32 0, i32 2, i32 2>
  %v2 = bitcast <4 x i24> %v1 to <12 x i8>
  %v3 = bitcast <12 x i8> %v2 to <3 x float>
  ret <3 x float> %v3
}
