; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,target=aarch64
; fixed: not yet
; AArch64's machine combiner fuses a product into an addition that has `contract`, although the product lacks
; that flag.
target triple = "aarch64-unknown-linux-gnu"

define double @f(double %v0) {
b0:
  %v1 = fmul double %v0, 0xC017C15E11D3D95A
  %v2 = fsub contract double %v1, -0.5
  ret double %v2
}

; run: @f(1.3588218088763604) == -7.569819074019309
