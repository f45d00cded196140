; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:cpu=neon,opt=none,run=no,target=armv7
; fixed: not yet
; The ARM back end cannot select llvm.canonicalize of a vector.
target triple = "armv7-unknown-linux-gnueabihf"

define <4 x float> @f(<4 x float> %a) {
b0:
  %r = call <4 x float> @llvm.canonicalize.v4f32(<4 x float> %a)
  ret <4 x float> %r
}

declare <4 x float> @llvm.canonicalize.v4f32(<4 x float>)
