; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:cpu=simd,opt=none,run=no,target=wasm32
; fixed: not yet
; The Wasm back end cannot select llvm.canonicalize of a vector.
target triple = "wasm32-unknown-wasip1"

define <4 x float> @f(<4 x float> %a) {
b0:
  %r = call <4 x float> @llvm.canonicalize.v4f32(<4 x float> %a)
  ret <4 x float> %r
}

declare <4 x float> @llvm.canonicalize.v4f32(<4 x float>)
