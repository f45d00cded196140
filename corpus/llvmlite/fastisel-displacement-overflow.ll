; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=0,opt=none
; fixed: not yet
; At -O0, a stack slot's address loses its index when the displacement and the slot's offset together pass -2^31.
define i32 @f(i32 %index) {
  %slot = alloca i64
  store i64 7, ptr %slot
  %far = getelementptr i8, ptr %slot, i32 %index
  %back = getelementptr i8, ptr %far, i32 -2147483647
  %loaded = load i32, ptr %back
  ret i32 %loaded
}
; run: @f(2147483647) == 7
