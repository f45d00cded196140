; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,run=no,target=spirv64,verify=yes
; fixed: not yet
; The SPIR-V back end widens the result of a trunc to i1 to the width of its operand, and the machine verifier
; refuses what is left.
target triple = "spirv64-unknown-unknown"

define i8 @f() {
b0:
  %v0 = trunc i32 0 to i1
  %v1 = zext i1 %v0 to i8
  ret i8 %v1
}
