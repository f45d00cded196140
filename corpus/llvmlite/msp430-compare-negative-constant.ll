; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,run=no,target=msp430
; fixed: not yet
; The MSP430 back end adds 1 to the sign-extended constant of a comparison, and fails an assertion that the
; sum fits its width.
target triple = "msp430-unknown-none-elf"

define i64 @f(i32 %v0) {
b0:
  br label %b1
b1:
  %v1 = icmp ult i32 %v0, -248
  br i1 %v1, label %b2, label %b1
b2:
  ret i64 0
}
