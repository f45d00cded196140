; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,run=no,target=xcore
; fixed: not yet
; XCore, Lanai and MSP430 name no type for the result of comparing vectors, and AVR asserts that it is never
; asked. So splitting or widening a vector fails an assertion.
target triple = "xcore-unknown-unknown"

define <12 x i8> @f(ptr %v0) {
b0:
  %v1 = load <12 x i8>, ptr %v0, align 4
  ret <12 x i8> %v1
}
