; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,target=ppc64le
; fixed: not yet
; On PowerPC, llvm.fptoui.sat gives the largest number for a signalling NaN, and not 0. It clamps with
; xsmaxdp, which returns a NaN for one.
target triple = "powerpc64le-unknown-linux-gnu"

define i32 @f(double %a) {
b0:
  %r = call i32 @llvm.fptoui.sat.i32.f64(double %a)
  ret i32 %r
}

declare i32 @llvm.fptoui.sat.i32.f64(double)

; run: @f(0x7ff0000000000001) == 0
