; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,run=no,target=xcore
; fixed: not yet
; The XCore back end fails an assertion that the offset of a one-byte alloca is a multiple of 4.
target triple = "xcore-unknown-unknown"

define ptr @f() {
b0:
  %v0 = alloca i8, align 1
  ret ptr %v0
}
