; format: 1
; origin: found by difftest
; transform: opt-22 -passes=attributor -S {in.ll}
; The Attributor marks a load !invariant.load though the program writes its memory.
@table = global [4 x i32] zeroinitializer
@at = internal global i32 2
define i32 @look_up() {
  %at = load i32, ptr @at
  %wide = zext i32 %at to i64
  %p = getelementptr i32, ptr @table, i64 %wide
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @f(i64 %other, i32 %x) {
  %before = call i32 @look_up()
  %p = getelementptr i32, ptr @table, i64 %other
  store i32 %x, ptr %p
  %after = call i32 @look_up()
  %change = sub i32 %after, %before
  ret i32 %change
}
; run: @f(2, 7) == 7
