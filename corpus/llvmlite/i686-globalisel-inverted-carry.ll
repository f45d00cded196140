; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:isel=global,opt=none,target=i686
; fixed: not yet
; On i686, GlobalISel restores the carry of a 64-bit sum by comparing it with 1, which inverts it.
target triple = "i686-unknown-linux-gnu"

define i64 @f(i64 %v0) {
b0:
  %v1 = add i64 %v0, 1
  ret i64 %v1
}

; run: @f(0) == 1
