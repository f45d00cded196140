; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,run=no,target=ve
; fixed: not yet
; The VE back end builds a vector of i1 through the stack, which fails an assertion that a lane has a byte.
target triple = "ve-unknown-linux-gnu"

define <16 x i1> @f(<16 x i1> %v0, <16 x i8> %v1) {
b0:
  %v2 = icmp eq <16 x i8> %v1, zeroinitializer
  %v3 = and <16 x i1> %v2, %v0
  ret <16 x i1> %v3
}
