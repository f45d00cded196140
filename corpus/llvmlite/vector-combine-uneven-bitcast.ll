; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0
; fixed: not yet
; vector-combine fails an assertion on a bitcast of a shuffle between vectors of uneven lanes.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define <4 x i24> @f(<3 x float> %v0) {
b0:
  %v1 = shufflevector <3 x float> %v0, <3 x float> %v0, <3 x i32> <i32 5, i32 4, i32 1>
  %v2 = bitcast <3 x float> %v1 to <4 x i24>
  ret <4 x i24> %v2
}
