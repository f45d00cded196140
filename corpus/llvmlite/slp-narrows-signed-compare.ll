; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,cpu=x86-64-v2,passes=slp-vectorizer
; fixed: not yet
; slp-vectorizer narrows a signed comparison of a zero-extended and a sign-extended byte to bytes, so 255
; counts as -1.
target triple = "x86_64-unknown-linux-gnu"

@g = global i8 0

define void @f(i8 %a, i8 %b) {
  %wide0 = zext i8 %a to i64
  %bound0 = sext i8 %b to i64
  %fits0 = icmp sle i64 %wide0, %bound0
  %kept0 = select i1 %fits0, i64 %wide0, i64 0
  %byte0 = trunc i64 %kept0 to i8
  %wide1 = zext i8 0 to i64
  %bound1 = sext i8 0 to i64
  %fits1 = icmp sle i64 %wide1, %bound1
  %kept1 = select i1 %fits1, i64 %wide1, i64 0
  %byte1 = trunc i64 %kept1 to i8
  %wide2 = zext i8 0 to i64
  %bound2 = sext i8 0 to i64
  %fits2 = icmp sle i64 %wide2, %bound2
  %kept2 = select i1 %fits2, i64 %wide2, i64 0
  %byte2 = trunc i64 %kept2 to i8
  store i8 %byte0, ptr @g
  %use0 = icmp sgt i8 %byte1, 0
  %use1 = icmp sgt i8 %byte2, 0
  %use2 = icmp sgt i8 %byte2, 0
  %use3 = icmp sgt i8 %byte0, 0
  ret void
}
; run: @f(-1, 0)
