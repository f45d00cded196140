; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,run=no,target=mips
; fixed: not yet
; The MIPS back end does not expand atomicrmw udec_wrap, and type legalisation cannot promote one of i8.
target triple = "mips-unknown-linux-gnu"

define i8 @f(ptr %v0) {
b0:
  %v1 = atomicrmw udec_wrap ptr %v0, i8 0 release, align 2
  ret i8 %v1
}
