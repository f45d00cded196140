; format: 1
; origin: found by difftest
; fails: llvmlite@0.47.0
; fixed: llvmlite@0.48.0
; llvm.maximumnum of +0 and a negative number returns the negative number.
define double @f(double %a, double %b) {
  %m = call double @llvm.maximumnum.f64(double %a, double %b)
  ret double %m
}
declare double @llvm.maximumnum.f64(double, double)
; run: @f(0.0, -27.0) == 0.0
