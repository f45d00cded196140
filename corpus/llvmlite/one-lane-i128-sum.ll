; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0
; fixed: not yet
; The code generator aborts on the sum of two extensions of one value to <1 x i128>.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define <1 x i128> @f(<1 x i64> %v0) {
b0:
  %v1 = sext <1 x i64> %v0 to <1 x i128>
  %v2 = zext nneg <1 x i64> %v0 to <1 x i128>
  %v3 = add <1 x i128> %v1, %v2
  ret <1 x i128> %v3
}
