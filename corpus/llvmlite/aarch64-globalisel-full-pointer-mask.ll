; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:isel=global,opt=none,run=no,target=aarch64
; fixed: not yet
; AArch64's GlobalISel tries to encode a pointer mask of all ones as a logical immediate, and fails an
; assertion.
target triple = "aarch64-unknown-linux-gnu"

define ptr @f(i32 %unused) {
b0:
  %r = call ptr @llvm.ptrmask.p0.i64(ptr null, i64 -1)
  ret ptr %r
}

declare ptr @llvm.ptrmask.p0.i64(ptr, i64)
