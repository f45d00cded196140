; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,run=no,target=s390x
; fixed: not yet
; SystemZ does not expand atomicrmw usub_sat, and type legalisation cannot promote one of i8.
target triple = "s390x-unknown-linux-gnu"

define i8 @f(ptr %v0) {
b0:
  %v1 = atomicrmw usub_sat ptr %v0, i8 0 seq_cst, align 2
  ret i8 %v1
}
