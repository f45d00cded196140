; format: 1
; origin: https://github.com/llvm/llvm-project/pull/197082
; fails: llvmlite@0.50.0:codegen=none,passes=gvn
; fixed: not yet
; Alias analysis looks through llvm.ptrmask and keeps the offset that the mask clears, so gvn forwards a store to another byte.
@g = global [2 x i8] c"\01\02", align 64

define i8 @f() {
  %second = getelementptr i8, ptr @g, i64 1
  %first = call ptr @llvm.ptrmask.p0.i64(ptr %second, i64 -64)
  store i8 0, ptr %first
  %r = load i8, ptr %second
  ret i8 %r
}

declare ptr @llvm.ptrmask.p0.i64(ptr, i64)

; run: @f() == 2
