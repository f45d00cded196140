; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=0,opt=none
; fixed: not yet
; FastISel drops an unused call that writes no memory, though it lacks willreturn. A program that never
; gets past the call then goes on.
declare void @never_returns() nounwind memory(none)
define i32 @f() {
  call void @never_returns()
  ret i32 1
}
; given: @never_returns() exits
; run: @f() == exit(0)
