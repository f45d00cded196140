; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:cpu=x86-64-v4
; fixed: not yet
; cause: With AVX-512, code for a short vector of i1 reads a mask register that nothing has written.
; With AVX-512, the negation of a <4 x i1> that is also reduced reads a mask register that nothing has
; written.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define { <1 x i64>, <1 x i64>, <1 x i64>, <1 x i64>, <1 x i64>, <1 x i64>, <4 x i1>, <4 x i1>, <4 x i1>, <4 x i1>, i1, i1, <2 x i64>, <2 x i64> } @f(<4 x i1> %v0) {
b0:
  %v1 = xor <4 x i1> %v0, <i1 true, i1 true, i1 true, i1 true>
  %v2 = call i1 @llvm.vector.reduce.xor.v4i1(<4 x i1> %v0)
  %v3 = insertvalue { <1 x i64>, <1 x i64>, <1 x i64>, <1 x i64>, <1 x i64>, <1 x i64>, <4 x i1>, <4 x i1>, <4 x i1>, <4 x i1>, i1, i1, <2 x i64>, <2 x i64> } zeroinitializer, <1 x i64> <i64 -2260154699261925679>, 5
  %v4 = insertvalue { <1 x i64>, <1 x i64>, <1 x i64>, <1 x i64>, <1 x i64>, <1 x i64>, <4 x i1>, <4 x i1>, <4 x i1>, <4 x i1>, i1, i1, <2 x i64>, <2 x i64> } %v3, <4 x i1> %v1, 8
  %v5 = insertvalue { <1 x i64>, <1 x i64>, <1 x i64>, <1 x i64>, <1 x i64>, <1 x i64>, <4 x i1>, <4 x i1>, <4 x i1>, <4 x i1>, i1, i1, <2 x i64>, <2 x i64> } %v4, i1 %v2, 10
  %v6 = insertvalue { <1 x i64>, <1 x i64>, <1 x i64>, <1 x i64>, <1 x i64>, <1 x i64>, <4 x i1>, <4 x i1>, <4 x i1>, <4 x i1>, i1, i1, <2 x i64>, <2 x i64> } %v5, i1 %v2, 11
  ret { <1 x i64>, <1 x i64>, <1 x i64>, <1 x i64>, <1 x i64>, <1 x i64>, <4 x i1>, <4 x i1>, <4 x i1>, <4 x i1>, i1, i1, <2 x i64>, <2 x i64> } %v6
}

declare i1 @llvm.vector.reduce.xor.v4i1(<4 x i1>)

; run: @f(<0, 0, 0, 1>) == <0>, <0>, <0>, <0>, <0>, <0xe0a251469d1026d1>, <0, 0, 0, 0>, <0, 0, 0, 0>, <1, 1, 1, 0>, <0, 0, 0, 0>, 1, 1, <0, 0>, <0, 0>
