; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:isel=global,opt=none,run=no,target=i686
; fixed: not yet
; On i686, GlobalISel returns a float by a copy from an SSE register to the x87's stack, which fails an
; assertion.
target triple = "i686-unknown-linux-gnu"

define float @f(float %v0) {
b0:
  ret float %v0
}
