; format: 1
; origin: https://github.com/llvm/llvm-project/issues/180456
; fails: llvmlite@0.50.0:codegen=none,passes=slp-vectorizer
; fixed: not yet
; A lane that adds 0 joins a vector multiply with the factor 0 instead of 1.
target triple = "x86_64-unknown-linux-gnu"
@src = global [4 x i32] [i32 11, i32 12, i32 13, i32 14]
@dst = internal global [4 x i32] zeroinitializer
define i32 @f(i64 %at) {
  %a = load i32, ptr @src
  %b = load i32, ptr getelementptr inbounds (i32, ptr @src, i64 1)
  %c = load i32, ptr getelementptr inbounds (i32, ptr @src, i64 2)
  %d = load i32, ptr getelementptr inbounds (i32, ptr @src, i64 3)
  %a2 = add i32 %a, 0
  %b2 = mul i32 %b, 7
  %c2 = mul i32 %c, 9
  %d2 = mul i32 %d, 11
  store i32 %a2, ptr @dst
  store i32 %b2, ptr getelementptr inbounds (i32, ptr @dst, i64 1)
  store i32 %c2, ptr getelementptr inbounds (i32, ptr @dst, i64 2)
  store i32 %d2, ptr getelementptr inbounds (i32, ptr @dst, i64 3)
  %p = getelementptr inbounds i32, ptr @dst, i64 %at
  %out = load i32, ptr %p
  ret i32 %out
}
; run: @f(0) == 11
