; format: 1
; origin: found by difftest
; transform: opt-22 -passes=attributor -S {in.ll}
; The Attributor replaces a result that no caller needs by undef, and leaves noundef and dereferenceable on it.
@g = global i32 0
define internal noundef ptr @touch() noinline {
  store i32 1, ptr @g
  ret ptr @g
}
define i32 @f(i32 %x) {
  store i32 %x, ptr @g
  %p = call noundef ptr @touch()
  %v = load i32, ptr @g
  ret i32 %v
}
; run: @f(7) == 1
