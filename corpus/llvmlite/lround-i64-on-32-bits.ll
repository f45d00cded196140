; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,target=i686
; fixed: not yet
; cause: llvm.lround and llvm.lrint call the C function for a long, even where their result is wider.
; Where a long has 32 bits, llvm.lround and llvm.lrint to i64 still call the C function for a long, and take
; the upper half of the result from a register that it did not set. ARMv7 does the same.
target triple = "i686-unknown-linux-gnu"

define i64 @f(float %a) {
b0:
  %r = call i64 @llvm.lround.i64.f32(float %a)
  ret i64 %r
}

declare i64 @llvm.lround.i64.f32(float)

; run: @f(0.5) == 1
; run: @f(-3.0) == -3
