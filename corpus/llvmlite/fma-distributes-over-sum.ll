; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,target=riscv64
; fixed: not yet
; The DAG combiner turns (x - 1) * y into fma(x, y, -y), although the sum lacks `contract` and neither has
; `nsz`. That loses the sign of a zero.
target triple = "riscv64-unknown-linux-gnu"

define double @f(double %v0) {
b0:
  %v1 = fadd ninf double %v0, -1.0
  %v2 = fmul contract double %v1, -4.0
  ret double %v2
}

; run: @f(1.0) == -0.0
