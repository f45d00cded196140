; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none
; fixed: not yet
; The code generator fails an assertion on the minimum of 0 and a converted float.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define i8 @f(double %v0) {
b0:
  %v1 = fptoui double %v0 to i8
  %v2 = call i8 @llvm.umin.i8(i8 0, i8 %v1)
  ret i8 %v2
}

declare i8 @llvm.umin.i8(i8, i8)
