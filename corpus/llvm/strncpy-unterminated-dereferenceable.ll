; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none
; fixed: not yet
; transform: opt-22 -O2 -S {in.ll}
; strncpy may read an array that has no terminator, but InstCombine marks it dereferenceable(5); it has 4 bytes.
; run: @f(2) == 49
@digits = constant [4 x i8] c"1234"
declare ptr @strncpy(ptr, ptr, i64)
define i8 @f(i64 %n) {
  %buffer = alloca [4 x i8]
  %p = call ptr @strncpy(ptr %buffer, ptr @digits, i64 %n)
  %first = load i8, ptr %buffer
  ret i8 %first
}
