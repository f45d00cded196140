; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=openmp-opt
; fixed: not yet
; On an offloaded module, openmp-opt takes the value that a recursive call loads for the one that its caller loaded.
@g = global i32 0

define internal i32 @read(i1 %is_last) {
entry:
  %own = load i32, ptr @g
  br i1 %is_last, label %done, label %again
again:
  store i32 7, ptr @g
  %inner = call i32 @read(i1 true)
  br label %done
done:
  %result = phi i32 [ %own, %entry ], [ %inner, %again ]
  ret i32 %result
}

define i32 @f(i1 %is_last) {
  %result = call i32 @read(i1 %is_last)
  ret i32 %result
}

!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"openmp", i32 51}
!1 = !{i32 1, !"openmp-device", i32 51}

; run: @f(0) == 7
