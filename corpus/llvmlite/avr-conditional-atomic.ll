; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,run=no,target=avr
; fixed: not yet
; The AVR back end does not expand atomicrmw usub_cond, and cannot select it.
target triple = "avr-unknown-unknown"

define i8 @f(ptr %v0) addrspace(0) {
b0:
  %v1 = atomicrmw usub_cond ptr %v0, i8 0 seq_cst, align 1
  ret i8 %v1
}
