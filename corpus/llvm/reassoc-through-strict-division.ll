; format: 1
; origin: found by difftest
; transform: opt-22 -O2 -S {in.ll}
; LLVM 22 makes x / (y * z) of this, though the first division allows no rewriting. y * z overflows.
define float @f(float %x, float %y, float %z) {
  %ratio = fdiv float %x, %y
  %r = fdiv reassoc arcp float %ratio, %z
  ret float %r
}
; run: @f(3e38, 3e38, 2.0)
