; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:cpu=x86-64-v4
; fixed: not yet
; cause: maximumnum or minimumnum of another one and a NaN returns the NaN.
; maximumnum of a maximumnum and a NaN returns the NaN.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define double @f(double %v0, double %v1) {
b0:
  %v2 = call double @llvm.maximumnum.f64(double %v0, double 0.0)
  %v3 = call double @llvm.maximumnum.f64(double %v2, double %v1)
  ret double %v3
}

declare double @llvm.maximumnum.f64(double, double)

; run: @f(0.0, 0x7ff8000000000000) == 0.0
