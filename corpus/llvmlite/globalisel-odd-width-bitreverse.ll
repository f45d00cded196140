; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:isel=global,opt=none,target=riscv64
; fixed: not yet
; GlobalISel expands llvm.bitreverse of an i13 as if it were made of whole bytes.
target triple = "riscv64-unknown-linux-gnu"

define i13 @f(i13 %a) {
b0:
  %r = call i13 @llvm.bitreverse.i13(i13 %a)
  ret i13 %r
}

declare i13 @llvm.bitreverse.i13(i13)

; run: @f(1) == -4096
