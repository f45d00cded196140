; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:cpu=z13,opt=none,target=s390x
; fixed: not yet
; On SystemZ, a <16 x i1> argument that goes on the stack is taken for a short vector, and only its first
; eight lanes are passed.
target triple = "s390x-unknown-linux-gnu"

define <16 x i8> @f(<32 x i32> %fills_registers, <16 x i1> %mask) {
b0:
  %r = sext <16 x i1> %mask to <16 x i8>
  ret <16 x i8> %r
}

; run: @f(<0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0>, <1, 0, 1, 0, 1, 0, 1, 0, 1, 1, 0, 0, 1, 1, 0, 0>) == <-1, 0, -1, 0, -1, 0, -1, 0, -1, -1, 0, 0, -1, -1, 0, 0>
