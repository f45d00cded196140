; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:cpu=x86-64
; fixed: not yet
; Under optsize, a counter that never advances leaves the vectorised loop at 1.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define i8 @f(i8 %v0) optsize {
b0:
  br label %b1
b1:
  %v1 = phi i8 [ 0, %b0 ], [ %v5, %b4 ]
  %v2 = phi i1 [ false, %b0 ], [ %v6, %b4 ]
  br i1 %v2, label %b5, label %b2
b2:
  %v3 = icmp ult i8 %v1, %v0
  br i1 %v3, label %b3, label %b4
b3:
  %v4 = add i8 %v1, 1
  br label %b4
b4:
  %v5 = phi i8 [ %v1, %b2 ], [ %v4, %b3 ]
  %v6 = phi i1 [ true, %b2 ], [ false, %b3 ]
  br label %b1
b5:
  ret i8 %v1
}

; run: @f(0) == 0
