; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:isel=global,opt=none,target=riscv64
; fixed: not yet
; GlobalISel expands llvm.bswap of i64 with a mask for the fourth byte that is sign-extended from 32 bits.
target triple = "riscv64-unknown-linux-gnu"

define i64 @f(i64 %x) {
b0:
  %r = call i64 @llvm.bswap.i64(i64 %x)
  ret i64 %r
}

declare i64 @llvm.bswap.i64(i64)

; run: @f(-9223372036854775808) == 128
