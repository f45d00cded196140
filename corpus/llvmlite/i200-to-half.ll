; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0
; fixed: not yet
; cause: The expanded sitofp from more than 128 bits lets the exponent wrap, and does not give infinity.
; A conversion from i200 that overflows half gives -0 instead of -inf.
define half @f(i200 %x) {
  %r = sitofp i200 %x to half
  ret half %r
}
; run: @f(0x80000000000000000000000000000000000000000000000001) == 0xfc00
