; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:cpu=x86-64-v4
; fixed: not yet
; The code generator fails an assertion on one lane of a mask that was cast to <2 x i2>.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define <1 x i2> @f(<4 x i1> %v0) {
b0:
  %v1 = bitcast <4 x i1> %v0 to <2 x i2>
  %v2 = shufflevector <2 x i2> zeroinitializer, <2 x i2> %v1, <1 x i32> <i32 3>
  ret <1 x i2> %v2
}
