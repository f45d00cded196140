; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,run=no,target=aarch64
; fixed: not yet
; The AArch64 back end fails an assertion on llvm.minimum and llvm.maximum of fp128. So does PowerPC's, for
; POWER8.
target triple = "aarch64-unknown-linux-gnu"

define fp128 @f(fp128 %a, fp128 %b) {
b0:
  %r = call fp128 @llvm.minimum.f128(fp128 %a, fp128 %b)
  ret fp128 %r
}

declare fp128 @llvm.minimum.f128(fp128, fp128)
