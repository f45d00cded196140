; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0
; fixed: not yet
; The type legaliser cannot promote the result of llvm.lround. The LangRef lets a target lack a type, but this is a fatal error.
define i33 @f(double %x) {
  %r = call i33 @llvm.lround.i33.f64(double %x)
  ret i33 %r
}

declare i33 @llvm.lround.i33.f64(double)

; run: @f(2.5) == 3
