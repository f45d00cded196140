; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0
; fixed: not yet
; llvm.umul.fix.sat of i128 with a scale above 64 saturates though the product fits: here it is 1.0 times 1.0.
define i128 @f(i128 %a, i128 %b) {
  %r = call i128 @llvm.umul.fix.sat.i128(i128 %a, i128 %b, i32 65)
  ret i128 %r
}
; run: @f(0x20000000000000000, 0x20000000000000000) == 0x20000000000000000
