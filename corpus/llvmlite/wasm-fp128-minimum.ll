; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,run=no,target=wasm32
; fixed: not yet
; The Wasm back end has no signature for the C functions that llvm.minimum and llvm.minimumnum of fp128
; become, and crashes.
target triple = "wasm32-unknown-wasip1"

define fp128 @f(fp128 %a, fp128 %b) {
b0:
  %r = call fp128 @llvm.minimum.f128(fp128 %a, fp128 %b)
  ret fp128 %r
}

declare fp128 @llvm.minimum.f128(fp128, fp128)
