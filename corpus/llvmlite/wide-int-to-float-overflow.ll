; format: 1
; origin: https://github.com/llvm/llvm-project/issues/189054
; fails: llvmlite@0.50.0
; fixed: not yet
; The expanded conversion lets the exponent wrap instead of giving infinity.
define i32 @f(i64 %a, i8 %by) {
  %w = zext i64 %a to i192
  %n = zext i8 %by to i192
  %big = shl i192 %w, %n
  %x = uitofp i192 %big to float
  %out = bitcast float %x to i32
  ret i32 %out
}
; run: @f(3, 150) == 2139095040
