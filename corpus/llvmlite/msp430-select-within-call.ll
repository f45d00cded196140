; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,run=no,target=msp430,verify=yes
; fixed: not yet
; MSP430 expands a select within a call sequence into blocks that do not record the size of the call frame.
target triple = "msp430-unknown-none-elf"

define { double, i1 } @f(double %v0) {
b0:
  %v1 = call double @llvm.maximumnum.f64(double %v0, double %v0)
  %v2 = fcmp ugt double %v1, 0.0
  %v3 = fcmp oeq double %v0, 0.0
  %v4 = select i1 %v3, double %v0, double 0.0
  %v5 = insertvalue { double, i1 } poison, double %v4, 0
  %v6 = insertvalue { double, i1 } %v5, i1 %v2, 1
  ret { double, i1 } %v6
}

declare double @llvm.maximumnum.f64(double, double)
