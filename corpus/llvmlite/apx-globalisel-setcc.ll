; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:cpu=diamondrapids,isel=global,opt=none,run=no,target=x86_64
; fixed: not yet
; With APX, GlobalISel selects a plain setcc, and a later pass asserts that it is the form that zeroes the
; upper bits.
target triple = "x86_64-unknown-linux-gnu"

define i8 @f(i8 %v0) {
b0:
  %v1 = call i8 @llvm.smax.i8(i8 %v0, i8 0)
  ret i8 %v1
}

declare i8 @llvm.smax.i8(i8, i8)
