; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,run=no,target=msp430
; fixed: not yet
; The MSP430 back end fails an assertion on the arguments of the library call that llvm.smul.fix.sat of i32
; makes for its wide product.
target triple = "msp430-unknown-none-elf"

define i32 @f(i32 %v0) {
b0:
  %v1 = call i32 @llvm.smul.fix.sat.i32(i32 1, i32 %v0, i32 1)
  ret i32 %v1
}

declare i32 @llvm.smul.fix.sat.i32(i32, i32, i32)
