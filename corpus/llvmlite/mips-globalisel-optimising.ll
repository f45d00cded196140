; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:isel=global,opt=none,target=mips
; fixed: not yet
; Above -O0, the MIPS back end's GlobalISel crashes on the plainest function.
target triple = "mips-unknown-linux-gnu"

define i32 @f(i32 %a) {
b0:
  %r = add i32 %a, 1
  ret i32 %r
}
