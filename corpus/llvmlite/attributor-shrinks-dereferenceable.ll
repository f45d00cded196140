; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=attributor
; fixed: not yet
; The Attributor marks the argument dereferenceable(4), and then shrinks the alloca to the one byte that is
; used.
define internal i8 @bump(ptr %cell) {
  %old = load volatile i8, ptr %cell
  ret i8 %old
}
define i8 @f(i8 %x) {
  %slot = alloca i32
  store i8 %x, ptr %slot
  %r = call i8 @bump(ptr %slot)
  ret i8 %r
}
; run: @f(3) == 3
