; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none
; fixed: not yet
; transform: opt-22 -O2 -S {in.ll}
; LLVM 22 turns the copy into a load and a store of i64. One poison half then makes the other half poison too.
define void @f(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 8, i1 false)
  ret void
}
; given: &a[8]
; given: &b[8], &b: i32 poison, &b+4: i32 2
; run: @f(&a, &b)
