; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=loop-idiom
; fixed: not yet
; loop-idiom makes a table of a CRC that goes from the top with narrower data, and finds its index by shifting an i8 by 8.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define i16 @f(i16 %start, i8 %byte) {
entry:
  br label %bit
bit:
  %count = phi i8 [ 0, %entry ], [ %counted, %bit ]
  %crc = phi i16 [ %start, %entry ], [ %next, %bit ]
  %data = phi i8 [ %byte, %entry ], [ %rest, %bit ]
  %wide = zext i8 %data to i16
  %mixed = xor i16 %crc, %wide
  %rest = shl i8 %data, 1
  %clear = icmp sgt i16 %mixed, -1
  %shifted = shl i16 %crc, 1
  %divided = xor i16 %shifted, 4129
  %next = select i1 %clear, i16 %shifted, i16 %divided
  %counted = add i8 %count, 1
  %last = icmp eq i8 %counted, 8
  br i1 %last, label %done, label %bit
done:
  ret i16 %next
}

; run: @f(4660, -91) == 1651
