; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:isel=global,opt=none,run=no,target=aarch64
; fixed: not yet
; GlobalISel looks for a magic number to divide an i1 by. That fails an assertion, or never ends in a build
; with none.
target triple = "aarch64-unknown-linux-gnu"

define i1 @f(i1 %a) {
b0:
  %r = srem i1 %a, true
  ret i1 %r
}
