; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none
; fixed: not yet
; The DAG combiner drops a select of a NaN for the root of a negative number. A select keeps all bits of its
; operand, and the root has others.
define double @f(double %x) {
  %root = call double @llvm.sqrt.f64(double %x)
  %is_negative = fcmp ult double %x, 0.0
  %result = select i1 %is_negative, double 0x7FF4000000000001, double %root
  ret double %result
}
; run: @f(-1.0) == 0x7ff4000000000001
