; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=0,isel=fast,opt=none,run=no,target=aarch64
; fixed: not yet
; AArch64's FastISel turns a product of i1 into a shift, and then fails an assertion on its type.
target triple = "aarch64-unknown-linux-gnu"

define i1 @f(i1 %x) {
b0:
  %r = mul i1 %x, true
  br label %next
next:
  ret i1 %r
}
