; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=simplifycfg
; fixed: not yet
; simplifycfg speculates a load whose inbounds offset wraps to zero, and which is therefore through poison.
@g = global [2 x i64] zeroinitializer, align 8

define i64 @f(i1 %reads) {
entry:
  br i1 %reads, label %read, label %done
read:
  %far = getelementptr inbounds [2 x i64], ptr @g, i64 0, i64 -9223372036854775808
  %loaded = load i64, ptr %far
  br label %done
done:
  %result = phi i64 [ 0, %entry ], [ %loaded, %read ]
  ret i64 %result
}
; run: @f(0) == 0
