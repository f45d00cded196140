; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:cpu=x86-64
; fixed: not yet
; The code generator crashes on llvm.frexp of a vector whose exponents are unused.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define <8 x double> @f(<8 x double> %v0) {
b0:
  %v1 = call { <8 x double>, <8 x i32> } @llvm.frexp.v8f64.v8i32(<8 x double> %v0)
  %v2 = extractvalue { <8 x double>, <8 x i32> } %v1, 0
  ret <8 x double> %v2
}

declare { <8 x double>, <8 x i32> } @llvm.frexp.v8f64.v8i32(<8 x double>)
