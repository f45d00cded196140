; format: 1
; origin: https://github.com/llvm/llvm-project/issues/55296
; fails: llvmlite@0.43.0
; fixed: llvmlite@0.44.0
; A promoted funnel shift reduces its amount without clearing the high bits.
define i32 @f(i32 %a, i32 %b, i32 %n) {
  %hi = trunc i32 %a to i11
  %lo = trunc i32 %b to i11
  %n5 = trunc i32 %n to i5
  %by = sext i5 %n5 to i11
  %s = call i11 @llvm.fshl.i11(i11 %hi, i11 %lo, i11 %by)
  %out = zext i11 %s to i32
  ret i32 %out
}
declare i11 @llvm.fshl.i11(i11, i11, i11)
; run: @f(1, 0, -3) == 1024
