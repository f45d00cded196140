; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=tailcallelim
; fixed: not yet
; tailcallelim copies the next call's value into a byval argument, and leaves readnone on that.
@first = global i32 0
@second = global i32 0

define internal void @again(i1 %goes_on, ptr %next, ptr readnone byval(i32) %copy) {
entry:
  br i1 %goes_on, label %deeper, label %done
deeper:
  call void @again(i1 false, ptr @second, ptr byval(i32) %next)
  br label %done
done:
  ret void
}

define void @f() {
  call void @again(i1 true, ptr @first, ptr byval(i32) @second)
  ret void
}
; run: @f()
