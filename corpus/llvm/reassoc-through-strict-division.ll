; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0
; fixed: not yet
; transform: opt-22 -O2 -S {in.ll}
; LLVM 22 makes x / (y * z) of this, though the first division allows no rewriting. y * z overflows.
define float @f(float %x, float %y, float %z) {
  %ratio = fdiv float %x, %y
  %r = fdiv reassoc arcp float %ratio, %z
  ret float %r
}
; run: @f(3e38, 3e38, 2.0) == 0.5
