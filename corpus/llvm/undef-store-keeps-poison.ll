; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none
; fixed: not yet
; transform: opt-22 -passes=instcombine -S {in.ll}
; LLVM 22 drops a store of undef, although the memory may hold poison, which is more undefined.
define void @f(ptr %cell) {
  store i8 undef, ptr %cell
  ret void
}
; given: &a[1], &a: i8 poison
; run: @f(&a)
