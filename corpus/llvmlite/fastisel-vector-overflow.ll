; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=0,cpu=x86-64-v3,opt=0
; fixed: not yet
; FastISel takes a vector with.overflow intrinsic for a scalar one.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define <32 x i8> @f() {
b0:
  %v0 = call { <32 x i8>, <32 x i1> } @llvm.sadd.with.overflow.v32i8(<32 x i8> zeroinitializer, <32 x i8> zeroinitializer)
  %v1 = extractvalue { <32 x i8>, <32 x i1> } %v0, 0
  ret <32 x i8> %v1
}

declare { <32 x i8>, <32 x i1> } @llvm.sadd.with.overflow.v32i8(<32 x i8>, <32 x i8>)
