; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=globalopt
; fixed: not yet
; globalopt fails an assertion on a pointer global that is stored once, and is the source of an llvm.memcpy.
@target = global i8 0
@pointer = internal global ptr null

define void @f(ptr %out) {
  store ptr @target, ptr @pointer
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr @pointer, i64 8, i1 false)
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
