; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=dse
; fixed: not yet
; dse takes a store of 4 bytes to cover one of 12, where their constant offsets lie on both sides of 2^63.
@g = global [16 x i8] zeroinitializer

define void @f(i64 %far) {
  %base = getelementptr i8, ptr @g, i64 %far
  %whole = getelementptr i8, ptr %base, i64 9223372036854775800
  store i96 -1, ptr %whole, align 1
  %tail = getelementptr i8, ptr %base, i64 -9223372036854775808
  store i32 0, ptr %tail, align 1
  ret void
}
; run: @f(0x8000000000000008)
