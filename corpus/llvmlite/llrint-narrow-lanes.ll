; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none
; fixed: not yet
; The x86 back end cannot select llrint with 32-bit results, though the verifier takes any integer type.
define <4 x i32> @f(<4 x float> %x) {
  %r = call <4 x i32> @llvm.llrint.v4i32.v4f32(<4 x float> %x)
  ret <4 x i32> %r
}
; run: @f(<1.0, 2.0, 3.0, 4.0>) == <1, 2, 3, 4>
