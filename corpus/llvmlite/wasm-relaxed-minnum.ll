; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:cpu=relaxed-simd,opt=none,target=wasm32
; fixed: not yet
; With relaxed SIMD, llvm.minnum becomes relaxed_min, which may return the NaN.
target triple = "wasm32-unknown-wasip1"

define <2 x double> @f(<2 x double> %a, <2 x double> %b) {
b0:
  %r = call <2 x double> @llvm.minnum.v2f64(<2 x double> %a, <2 x double> %b)
  ret <2 x double> %r
}

declare <2 x double> @llvm.minnum.v2f64(<2 x double>, <2 x double>)

; run: @f(<2.5, 0x7ff8000000000000>, <0x7ff8000000000000, 0.5>) == <2.5, 0.5>
