; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:isel=global,opt=none,target=aarch64
; fixed: not yet
; GlobalISel reads a <2 x i129> argument from three registers a lane, where callers and its own result use
; four.
target triple = "aarch64-unknown-linux-gnu"

define <2 x i129> @f(<2 x i129> %v0) {
b0:
  ret <2 x i129> %v0
}

; run: @f(<0, 1>) == <0, 1>
