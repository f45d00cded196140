; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=0,cpu=x86-64-v4,opt=none
; fixed: not yet
; With AVX-512, FastISel cannot copy a mask that another block puts into a struct.
target triple = "x86_64-unknown-linux-gnu"
define { <8 x i1> } @f() "target-cpu"="x86-64-v4" {
b0:
  %v0 = call <8 x i1> @llvm.fshl.v8i1(<8 x i1> zeroinitializer, <8 x i1> zeroinitializer, <8 x i1> zeroinitializer)
  %v1 = call <8 x i1> @llvm.fshl.v8i1(<8 x i1> %v0, <8 x i1> %v0, <8 x i1> %v0)
  br label %b1
b1:
  %v2 = insertvalue { <8 x i1> } poison, <8 x i1> %v1, 0
  ret { <8 x i1> } %v2
}
declare <8 x i1> @llvm.fshl.v8i1(<8 x i1>, <8 x i1>, <8 x i1>)
