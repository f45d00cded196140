; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=0,opt=none,run=no,target=spirv64,verify=yes
; fixed: not yet
; SPIR-V's pre-legaliser leaves a use of a constant that its definition does not dominate.
target triple = "spirv64-unknown-unknown"

define { double } @f() {
b0:
  br i1 false, label %b2, label %b1
b1:
  %v0 = and i32 0, 0
  br label %b2
b2:
  %v1 = insertvalue { double } poison, double 0.0, 0
  ret { double } %v1
}
