; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0
; fixed: not yet
; A select on a nnan comparison with zero loses the sign of a zero, although nsz is not set.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define float @f(float %v0) {
b0:
  %v1 = fcmp nnan uge float %v0, 0.0
  %v2 = select i1 %v1, float -0.0, float %v0
  ret float %v2
}

; run: @f(0.0) == -0.0
