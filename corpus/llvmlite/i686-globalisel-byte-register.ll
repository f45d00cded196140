; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=0,isel=global,opt=none,target=i686
; fixed: not yet
; On i686, GlobalISel truncates through %dil, a register that only x86-64 has. Its encoding means %bh there.
target triple = "i686-unknown-linux-gnu"

define i1 @f(i64 %x) {
b0:
  br label %next
next:
  %low = trunc i64 %x to i8
  %wide = zext i8 %low to i64
  %r = icmp ne i64 %wide, %x
  ret i1 %r
}

; run: @f(0) == 0
; run: @f(1) == 0
