; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0
; fixed: not yet
; cause: Under minsize, a signed division of over 128 bits by a power of two is left to a library routine that does not exist.
; Under minsize, srem of i256 by a power of two is left to a library routine that does not exist.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define i256 @f(i256 %v0) minsize optsize {
b0:
  %v1 = srem i256 %v0, 1461501637330902918203684832716283019655932542976
  ret i256 %v1
}
