; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,run=no,target=aarch64
; fixed: not yet
; On AArch64, lowering fails an assertion when <3 x float> arguments run out of registers.
target triple = "aarch64-unknown-linux-gnu"

define <3 x i1> @f(<8 x float> %a, <4 x double> %b, <4 x double> %c, double %d, <3 x float> %x, <3 x float> %y) {
b0:
  %r = fcmp one <3 x float> %x, %y
  ret <3 x i1> %r
}
