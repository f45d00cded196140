; format: 1
; origin: https://github.com/llvm/llvm-project/issues/135313
; fails: llvmlite@0.47.0
; fixed: llvmlite@0.48.0
; maximumnum of a constant and a NaN returns the NaN.
define i32 @f(i32 %a) {
  %x = bitcast i32 %a to float
  %m = call float @llvm.maximumnum.f32(float 2.5, float %x)
  %out = bitcast float %m to i32
  ret i32 %out
}
declare float @llvm.maximumnum.f32(float, float)
; run: @f(2143289344) == 1075838976
