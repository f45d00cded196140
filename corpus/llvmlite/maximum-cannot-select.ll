; format: 1
; origin: https://github.com/llvm/llvm-project/issues/53353
; fails: llvmlite@0.44.0
; fixed: llvmlite@0.45.1
; The x86 backend has no lowering for llvm.maximum.
define i32 @f(i32 %a, i32 %b) {
  %x = bitcast i32 %a to float
  %y = bitcast i32 %b to float
  %m = call float @llvm.maximum.f32(float %x, float %y)
  %out = bitcast float %m to i32
  ret i32 %out
}
declare float @llvm.maximum.f32(float, float)
; run: @f(1077936128, 1065353216) == 1077936128
