; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0
; fixed: not yet
; instcombine fails an assertion on a bitcast of an `and` between vectors of uneven lanes.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define <7 x i32> @f(<4 x i56> %v0) {
b0:
  %v1 = and <4 x i56> %v0, <i56 0, i56 0, i56 0, i56 -36028797018963967>
  %v2 = bitcast <4 x i56> %v1 to <7 x i32>
  ret <7 x i32> %v2
}
