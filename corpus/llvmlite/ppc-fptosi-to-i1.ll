; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,run=no,target=ppc
; fixed: not yet
; The 32-bit PowerPC back end cannot select fptosi to i1.
target triple = "powerpc-unknown-linux-gnu"

define i1 @f(double %v0) {
b0:
  %v1 = fptosi double %v0 to i1
  ret i1 %v1
}
