; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0
; fixed: not yet
; cause: The expanded sitofp from more than 128 bits lets the exponent wrap, and does not give infinity.
; sitofp from more than 128 bits lets the exponent wrap, and does not give infinity.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define float @f(i272 %v0) {
b0:
  %v1 = sitofp i272 %v0 to float
  ret float %v1
}

; run: @f(0x6e5f66feb6ba1d562dd5b339f885895c4965195b0b293b4ebeee4af54c393ae05e69) == inf
