; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=memcpyopt
; fixed: not yet
; memcpyopt deletes a volatile memset whose bytes a later copy overwrites.
@from = internal constant [4 x i8] c"abcd"
@to = global [32 x i8] zeroinitializer

define void @f() {
  call void @llvm.memset.p0.i64(ptr @to, i8 0, i64 1, i1 true)
  call void @llvm.memmove.p0.p0.i64(ptr @to, ptr @from, i64 1, i1 false)
  ret void
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
; run: @f()
