; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,target=i686
; fixed: not yet
; On i686, llvm.umul.fix.sat of an i52 gives 0 where it should saturate.
target triple = "i686-unknown-linux-gnu"

define i52 @f() {
b0:
  %r = call i52 @llvm.umul.fix.sat.i52(i52 -2251799813685248, i52 -2251799813685248, i32 42)
  ret i52 %r
}

declare i52 @llvm.umul.fix.sat.i52(i52, i52, i32)

; run: @f() == -1
