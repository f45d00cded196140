; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,target=armv7
; fixed: not yet
; On ARM, a byval argument whose size is no multiple of 4 loses its last bytes: the caller puts them on the
; stack, and the callee looks for them elsewhere.
target triple = "armv7-unknown-linux-gnueabihf"

@bytes = constant [11 x i8] c"0123456789a", align 2

define internal i8 @g(ptr align 2 byval([11 x i8]) %p) {
b0:
  %v = load <11 x i8>, ptr %p, align 2
  %r = extractelement <11 x i8> %v, i32 9
  ret i8 %r
}

define i8 @f() {
b0:
  %r = call i8 @g(ptr align 2 byval([11 x i8]) @bytes)
  ret i8 %r
}

; run: @f() == 57
