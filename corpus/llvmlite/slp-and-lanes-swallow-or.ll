; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,cpu=x86-64,passes=slp-vectorizer
; fixed: not yet
; slp-vectorizer puts an `or` with 0 in one vector with lanes of `and`, and that lane becomes an `and` with 0.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g = global [4 x i8] zeroinitializer

define void @f() {
  %none = and i8 0, 0
  %same = or i8 1, 0
  store i8 %none, ptr getelementptr (i8, ptr @g, i64 1)
  store i8 %none, ptr getelementptr (i8, ptr @g, i64 2)
  store i8 %none, ptr getelementptr (i8, ptr @g, i64 3)
  store i8 %same, ptr @g
  ret void
}
; run: @f()
