; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:isel=global,opt=none,target=i686
; fixed: not yet
; In position-independent code for i686, GlobalISel addresses a global by its offset from the GOT, without
; adding the GOT's address.
target triple = "i686-unknown-linux-gnu"

@g = internal global [16 x i8] zeroinitializer, align 4

define i8 @f() {
b0:
  %v0 = load i8, ptr @g, align 2
  ret i8 %v0
}

; run: @f() == 0
