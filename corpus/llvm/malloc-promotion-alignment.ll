; format: 1
; origin: found by difftest
; transform: opt-22 -O2 -S {in.ll}
; GlobalOpt turns the allocation into a global with no alignment, and keeps the store's.
; run: @main() == 1
@g = internal global ptr null
declare ptr @malloc(i64)
define internal void @init() noinline {
  %p = call ptr @malloc(i64 4)
  store ptr %p, ptr @g
  ret void
}
define i32 @main() {
  call void @init()
  %p = load ptr, ptr @g
  store i32 1, ptr %p, align 4
  store i8 1, ptr %p, align 4
  %r = load i32, ptr %p, align 4
  ret i32 %r
}
