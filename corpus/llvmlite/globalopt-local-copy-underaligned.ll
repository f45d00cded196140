; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=globalopt
; fixed: not yet
; globalopt turns a global into an alloca with its type's alignment, while its accesses still promise the global's.
@wide = internal global i32 0, align 16

define i32 @f(i32 %x) norecurse {
  store i32 %x, ptr @wide, align 16
  %back = load i32, ptr @wide
  ret i32 %back
}
; run: @f(1) == 1
