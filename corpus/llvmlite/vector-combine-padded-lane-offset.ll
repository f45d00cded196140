; format: 1
; origin: found by difftest
; fixed: not yet
; vector-combine loads a lane of <2 x i24> from offset 4, as in an array, although a vector's lanes are packed.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g = global [8 x i8] c"\01\02\03\04\05\06\07\08", align 8

define i24 @f() {
b0:
  %lanes = load <2 x i24>, ptr @g, align 8
  %second = extractelement <2 x i24> %lanes, i32 1
  ret i24 %second
}

; run: @f() == 394500
