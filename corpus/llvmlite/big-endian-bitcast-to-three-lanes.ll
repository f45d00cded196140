; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,target=s390x
; fixed: not yet
; On a big-endian target, a bitcast of i3 to <3 x i1> stores the integer widened to 32 bits, and reads the
; lanes from its top byte.
target triple = "s390x-unknown-linux-gnu"

define <3 x i1> @f(i3 %x) {
b0:
  %r = bitcast i3 %x to <3 x i1>
  ret <3 x i1> %r
}

; run: @f(1) == <0, 0, 1>
