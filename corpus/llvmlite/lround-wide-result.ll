; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0
; fixed: not yet
; cause: llvm.lround and llvm.lrint call the C function for a long, even where their result is wider.
; llvm.lround to i128 or i256 calls the C library's lround, and takes whatever is in the other registers for the upper bits.
define i128 @f(double %x) {
  %r = call i128 @llvm.lround.i128.f64(double %x)
  ret i128 %r
}

declare i128 @llvm.lround.i128.f64(double)

; run: @f(2.5) == 3
; run: @f(-2.5) == -3
