; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=argpromotion
; fixed: not yet
; argpromotion passes a recursive call the value that its caller got, although the caller has since stored
; there through another argument.
@g = global i8 0

define internal void @step(i1 %again, ptr %from, ptr %to) {
entry:
  %old = load i8, ptr %from
  %new = add i8 %old, 1
  store i8 %new, ptr %to
  br i1 %again, label %more, label %done
more:
  call void @step(i1 false, ptr %from, ptr @g)
  br label %done
done:
  ret void
}

define i8 @f() {
  %slot = alloca i8
  store i8 0, ptr %slot
  call void @step(i1 true, ptr %slot, ptr %slot)
  %result = load i8, ptr @g
  ret i8 %result
}
; run: @f() == 2
