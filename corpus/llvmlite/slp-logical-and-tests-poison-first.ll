; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=slp-vectorizer
; fixed: not yet
; slp-vectorizer regroups selects that stand for `and`, and puts first a poison operand that a false one had masked.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i1 @f(i8 %a, i8 %b) {
b0:
  %guard = icmp eq i8 %a, 1
  %risky = icmp samesign eq i8 %b, 0
  %twice = select i1 %risky, i1 %risky, i1 false
  %both = select i1 %guard, i1 %risky, i1 false
  %all = select i1 %both, i1 %twice, i1 false
  ret i1 %all
}

; run: @f(0, -1) == 0
