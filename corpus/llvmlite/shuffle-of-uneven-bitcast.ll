; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0
; fixed: not yet
; instcombine fails an assertion on a shuffle of a bitcast between vectors of uneven lanes.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define <12 x i16> @f(<8 x i24> %v0) {
b0:
  %v1 = bitcast <8 x i24> %v0 to <12 x i16>
  %v2 = shufflevector <12 x i16> %v1, <12 x i16> poison, <12 x i32> <i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2>
  ret <12 x i16> %v2
}
