; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0
; fixed: not yet
; cause: Constant folding gets a bitcast between vectors wrong when neither lane width divides the other.
; Constant folding gets a bitcast wrong when neither lane width divides the other.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define <3 x i16> @f() {
b0:
  %r = bitcast <8 x i6> <i6 3, i6 -1, i6 20, i6 0, i6 0, i6 -21, i6 -6, i6 1> to <3 x i16>
  ret <3 x i16> %r
}

; run: @f() == <20419, -16383, 1962>
