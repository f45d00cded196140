; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:cpu=neon,opt=none,target=armv7
; fixed: not yet
; On ARMv7, llvm.minimum of a scalar float is done by NEON, which flushes a subnormal number to zero.
target triple = "armv7-unknown-linux-gnueabihf"

define float @f(float %a, float %b) {
b0:
  %r = call float @llvm.minimum.f32(float %a, float %b)
  ret float %r
}

declare float @llvm.minimum.f32(float, float)

; run: @f(1.0, 1.0e-45) == 1.0e-45
