; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0
; fixed: not yet
; An APInt assertion fails on a signed division of i256 by 2.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define i256 @f(i256 %v0) {
b0:
  %v1 = sdiv i256 %v0, 2
  ret i256 %v1
}
