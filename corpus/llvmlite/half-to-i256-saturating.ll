; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0
; fixed: not yet
; The code generator crashes on llvm.fptoui.sat from half to i256.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define i256 @f(half %v0) {
b0:
  %v1 = call i256 @llvm.fptoui.sat.i256.f16(half %v0)
  ret i256 %v1
}

declare i256 @llvm.fptoui.sat.i256.f16(half)
