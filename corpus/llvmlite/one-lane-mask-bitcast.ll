; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:cpu=x86-64-v4,opt=none
; fixed: not yet
; Instruction selection fails an assertion on a bitcast from <1 x i1> to i1.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define i1 @f(<1 x i1> %v0) {
b0:
  %v1 = bitcast <1 x i1> %v0 to i1
  ret i1 %v1
}
