; format: 1
; origin: https://github.com/llvm/llvm-project/pull/206451
; fails: llvmlite@0.50.0:codegen=none,passes=memcpyopt
; fixed: not yet
; A memmove within a filled buffer is deleted although its source reaches past the filled part.
@buf = global [64 x i8] c"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+/"
define i32 @f(i64 %at) {
  call void @llvm.memset.p0.i64(ptr @buf, i8 7, i64 40, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr @buf, ptr getelementptr inbounds (i8, ptr @buf, i64 12), i64 36, i1 false)
  %p = getelementptr inbounds i8, ptr @buf, i64 %at
  %b = load i8, ptr %p
  %out = zext i8 %b to i32
  ret i32 %out
}
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
; run: @f(33) == 84
