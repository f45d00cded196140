; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,run=no,target=aarch64
; fixed: not yet
; AArch64, RISC-V and SystemZ do not expand conversions between floats and integers of over 128 bits, and
; fail an assertion that a library routine exists.
target triple = "aarch64-unknown-linux-gnu"

define double @f(i129 %v0) {
b0:
  %v1 = sitofp i129 %v0 to double
  ret double %v1
}
