; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none
; fixed: not yet
; The code generator fails an assertion on a test of i256 for a multiple of 2^255.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define i1 @f(i256 %v0) {
b0:
  %v1 = urem i256 %v0, -57896044618658097711785492504343953926634992332820282019728792003956564819968
  %v2 = icmp ne i256 %v1, 0
  ret i1 %v2
}
