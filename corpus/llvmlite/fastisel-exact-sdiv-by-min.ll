; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=0,opt=none
; fixed: not yet
; FastISel takes the least i64 for a power of two, and turns an exact sdiv by it into a shift.
define i64 @f(i64 %x) {
  %quotient = sdiv exact i64 %x, -9223372036854775808
  ret i64 %quotient
}
; run: @f(-9223372036854775808) == 1
