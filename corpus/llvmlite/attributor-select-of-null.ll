; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=attributor-light
; fixed: not yet
; The Attributor overlooks a store through a select of null and a global, and infers that the function leaves the global alone.
@g = global i8 0

define void @f() {
  %place = select i1 false, ptr null, ptr @g
  store i8 1, ptr %place
  ret void
}
; run: @f()
