; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0
; fixed: not yet
; cause: The x86 back end crashes on llvm.maximum and llvm.minimum of fp128.
; The x86 back end crashes on llvm.minimum of fp128.
define fp128 @f(fp128 %a, fp128 %b) {
  %r = call fp128 @llvm.minimum.f128(fp128 %a, fp128 %b)
  ret fp128 %r
}
declare fp128 @llvm.minimum.f128(fp128, fp128)
; run: @f(1.0, 2.0) == 1.0
