; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0
; fixed: not yet
; instcombine moves a truncation past a select and turns `> 0` into `>= 0`, so -0.0 comes out as +0.0.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define float @f(double %v0) {
b0:
  %v1 = fcmp ogt double %v0, 0.0
  %v2 = fptrunc double %v0 to float
  %v3 = select i1 %v1, float 0.0, float %v2
  ret float %v3
}

; run: @f(-0.0) == -0.0
