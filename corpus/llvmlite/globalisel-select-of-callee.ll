; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:isel=global,opt=none,run=no,target=aarch64
; fixed: not yet
; GlobalISel's combiner folds a select with a constant condition although the call that uses it needs another
; register class.
target triple = "aarch64-unknown-linux-gnu"

define void @f(ptr %p, ptr %q) {
b0:
  %callee = select i1 true, ptr %p, ptr %q
  call void %callee()
  ret void
}
