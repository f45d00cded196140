; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:cpu=x86-64,opt=none
; fixed: not yet
; On x86-64, a caller makes room for 56 bytes of these arguments and the tailcc callee pops 40, so the caller returns astray.
define tailcc i32 @callee(<7 x i32> %lanes, i128 %wide, i1 %last) noinline {
  ret i32 1
}

define i32 @f() {
  %one = call tailcc i32 @callee(<7 x i32> zeroinitializer, i128 0, i1 false)
  ret i32 %one
}
; run: @f() == 1
