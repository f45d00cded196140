; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=dse
; fixed: not yet
; dse merges a volatile store of a constant into an earlier, wider store, and so deletes it.
@g = global i32 0

define void @f() {
  store i32 0, ptr @g
  store volatile i8 1, ptr @g
  ret void
}

; run: @f()
