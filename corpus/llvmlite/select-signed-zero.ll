; format: 1
; origin: https://github.com/llvm/llvm-project/issues/57357
; fails: llvmlite@0.44.0
; fixed: llvmlite@0.45.1
; A select against one zero is treated as a max against the other zero.
define i32 @f(i32 %bits) {
  %x = bitcast i32 %bits to float
  %neg = fcmp olt float %x, -0.0
  %y = select i1 %neg, float 0.0, float %x
  %out = bitcast float %y to i32
  ret i32 %out
}
; run: @f(2147483648) == 2147483648
