; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:isel=global,opt=none,run=no,target=i686
; fixed: not yet
; x86's GlobalISel fails an assertion on the size of an fcmp of fp128, and does not fall back.
target triple = "i686-unknown-linux-gnu"

define i1 @f(fp128 %v0) {
b0:
  %v1 = fcmp ord fp128 %v0, %v0
  ret i1 %v1
}
