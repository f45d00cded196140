; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,target=wasm32
; fixed: not yet
; cause: llvm.lround and llvm.lrint call the C function for a long, even where their result is wider.
; llvm.lround and llvm.lrint to i64 call the C function for a long, which returns an i32, so the module is
; invalid.
target triple = "wasm32-unknown-wasip1"

define i64 @f(double %a) {
b0:
  %r = call i64 @llvm.lround.i64.f64(double %a)
  ret i64 %r
}

declare i64 @llvm.lround.i64.f64(double)

; run: @f(0.5) == 1
