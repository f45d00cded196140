; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:cpu=x86-64-v4
; fixed: not yet
; cause: llvm.maximum or llvm.minimum of a converted integer and a NaN returns the number.
; llvm.maximum of a converted integer and a NaN returns the number.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define double @f(i8 %v0, double %v1) {
b0:
  %v2 = uitofp i8 %v0 to double
  %v3 = call double @llvm.maximum.f64(double %v2, double %v1)
  ret double %v3
}

declare double @llvm.maximum.f64(double, double)

; run: @f(0, 0xfff4000000000001) == ?
