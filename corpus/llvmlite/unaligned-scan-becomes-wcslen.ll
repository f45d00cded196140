; format: 1
; origin: https://github.com/llvm/llvm-project/issues/216045
; fails: llvmlite@0.50.0:codegen=none,passes=loop-idiom
; fixed: not yet
; A scan for a zero word over unaligned memory becomes a call of wcslen, which needs an aligned pointer.
@bytes = global [512 x i8] zeroinitializer, align 64
define i32 @f(i64 %skip, i64 %fill) {
entry:
  %start = getelementptr inbounds i8, ptr @bytes, i64 %skip
  call void @llvm.memset.p0.i64(ptr %start, i8 65, i64 %fill, i1 false)
  br label %scan
scan:
  %k = phi i64 [ 0, %entry ], [ %k1, %scan ]
  %p = getelementptr inbounds i32, ptr %start, i64 %k
  %word = load i32, ptr %p, align 1
  %k1 = add i64 %k, 1
  %end = icmp eq i32 %word, 0
  br i1 %end, label %done, label %scan
done:
  %out = trunc i64 %k to i32
  ret i32 %out
}
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"wchar_size", i32 4}
; run: @f(3, 161) == 41
