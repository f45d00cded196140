; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=instcombine
; fixed: not yet
; instcombine divides in float and not in double, and keeps ninf. Only the truncation overflowed, which was no
; poison.
define float @f(float %x) {
  %wide = fpext float %x to double
  %doubled = fdiv ninf double %wide, 0.5
  %narrow = fptrunc double %doubled to float
  ret float %narrow
}
; run: @f(3.0e+38) == inf
