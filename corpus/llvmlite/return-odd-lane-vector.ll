; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0
; fixed: not yet
; A vector of odd lanes that is returned through memory comes back garbled.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define <6 x i12> @f() {
b0:
  ret <6 x i12> <i12 0, i12 0, i12 0, i12 0, i12 0, i12 1>
}

; run: @f() == <0, 0, 0, 0, 0, 1>
