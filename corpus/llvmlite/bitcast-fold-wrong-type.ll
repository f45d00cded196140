; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0
; fixed: not yet
; cause: Constant folding gets a bitcast between vectors wrong when neither lane width divides the other.
; Folding a bitcast between vectors of uneven lanes gives a constant of another type.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define <15 x i16> @f() {
b0:
  %v0 = select <8 x i1> zeroinitializer, <8 x i30> zeroinitializer, <8 x i30> <i30 0, i30 0, i30 0, i30 0, i30 0, i30 0, i30 0, i30 2>
  %v1 = bitcast <8 x i30> %v0 to <15 x i16>
  ret <15 x i16> %v1
}
