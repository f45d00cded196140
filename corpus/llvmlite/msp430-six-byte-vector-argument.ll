; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,run=no,target=msp430
; fixed: not yet
; For MSP430, the parts in which a <6 x i8> argument arrives do not match its breakdown, which fails an
; assertion.
target triple = "msp430-unknown-none-elf"

define void @f(<6 x i8> %v0, ptr %v1) {
b0:
  store <6 x i8> %v0, ptr %v1, align 1
  ret void
}
