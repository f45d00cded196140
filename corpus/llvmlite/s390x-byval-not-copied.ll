; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,target=s390x
; fixed: not yet
; SystemZ does not copy a byval argument, so the callee's store changes the caller's object.
target triple = "s390x-unknown-linux-gnu"

define internal void @overwrite(ptr byval(i32) %copy) {
b0:
  store i32 0, ptr %copy, align 4
  ret void
}

define i32 @f() {
b0:
  %slot = alloca i32, align 4
  store i32 1, ptr %slot, align 4
  call void @overwrite(ptr byval(i32) %slot)
  %r = load i32, ptr %slot, align 4
  ret i32 %r
}

; run: @f() == 1
