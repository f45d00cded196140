; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,run=no,target=avr
; fixed: not yet
; AVR's pass that expands shifts takes a vector for a scalar, and makes an invalid cast.
target triple = "avr-unknown-unknown"

define <4 x i16> @f(<4 x i16> %v0) addrspace(0) {
b0:
  %v1 = shl <4 x i16> zeroinitializer, %v0
  ret <4 x i16> %v1
}
