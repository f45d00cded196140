; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=gvn-hoist
; fixed: not yet
; gvn-hoist takes two addresses for one because their offsets wrap to the same number, and keeps the
; inbounds one that overflows. The other path then loads through poison.
define i32 @f(ptr %p, i1 %c) {
entry:
  br i1 %c, label %far, label %near
far:
  %wrapped = getelementptr inbounds [2 x i32], ptr %p, i64 -9223372036854775808, i64 1
  %x = load i32, ptr %wrapped
  ret i32 %x
near:
  %plain = getelementptr inbounds [2 x i32], ptr %p, i64 0, i64 1
  %y = load i32, ptr %plain
  ret i32 %y
}
; given: &a[8], &a+4: i32 7
; run: @f(&a, 0) == 7
