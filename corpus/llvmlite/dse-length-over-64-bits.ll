; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=dse
; fixed: not yet
; dse fails an assertion on a copy whose constant length needs more than 64 bits, on a path that need not
; run.
define void @f(ptr %to, ptr %from, i1 %never) {
  br i1 %never, label %copy, label %end
copy:
  call void @llvm.memcpy.p0.p0.i128(ptr %to, ptr %from, i128 18446744073709551616, i1 false)
  br label %end
end:
  ret void
}
; run: @f(null, null, 0)
