; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0
; fixed: not yet
; transform: opt-22 -O2 -S {in.ll}
; LLVM 22 drops the fabs. nsz lets the root of -0.0 have either sign, and fabs must clear it.
define float @f(float %x) {
  %root = call nnan nsz float @llvm.sqrt.f32(float %x)
  %r = call float @llvm.fabs.f32(float %root)
  ret float %r
}
; run: @f(-0.0) == 0.0
