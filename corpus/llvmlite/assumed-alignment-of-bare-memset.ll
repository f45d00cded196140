; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=alignment-from-assumptions
; fixed: not yet
; alignment-from-assumptions reads the alignment of an llvm.memset or llvm.memmove that states none, which
; fails an assertion of the C++ library.
define void @f(ptr %v0) {
b0:
  call void @llvm.assume(i1 true) [ "align"(ptr %v0, i64 16) ]
  call void @llvm.memset.p0.i8(ptr %v0, i8 0, i8 0, i1 true)
  ret void
}

declare void @llvm.assume(i1)
declare void @llvm.memset.p0.i8(ptr, i8, i8, i1)
