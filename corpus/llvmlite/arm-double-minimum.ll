; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,run=no,target=armv7
; fixed: not yet
; The ARM back end fails an assertion on llvm.minimum and llvm.maximum of double.
target triple = "armv7-unknown-linux-gnueabihf"

define double @f(double %a, double %b) {
b0:
  %r = call double @llvm.minimum.f64(double %a, double %b)
  ret double %r
}

declare double @llvm.minimum.f64(double, double)
