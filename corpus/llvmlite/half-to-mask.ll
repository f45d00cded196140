; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:cpu=x86-64-v4
; fixed: not yet
; The code generator cannot select a bitcast from half to <16 x i1>.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define <16 x i1> @f(half %v0) {
b0:
  %v1 = bitcast half %v0 to <16 x i1>
  ret <16 x i1> %v1
}
