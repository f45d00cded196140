; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0
; fixed: not yet
; The third float of a returned struct goes through an x87 register, which quiets a signalling NaN.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define { float, float, float } @f(float %x) {
b0:
  %r = insertvalue { float, float, float } zeroinitializer, float %x, 2
  ret { float, float, float } %r
}

; run: @f(0x7fa00001) == 0.0, 0.0, 0x7fa00001
