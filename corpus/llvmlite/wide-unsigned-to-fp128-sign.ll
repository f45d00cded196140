; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0
; fixed: not yet
; The expanded uitofp to fp128 gives a negative number if the integer's top bit is set.
define fp128 @f(i129 %x) {
  %r = uitofp i129 %x to fp128
  ret fp128 %r
}

; run: @f(0x100000000000000000000000000000000) == 0x407f0000000000000000000000000000
