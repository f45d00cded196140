; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,run=no,target=spirv64,verify=yes
; fixed: not yet
; Selecting llvm.smul.with.overflow of constants for SPIR-V leaves a register whose definition does not
; dominate its use.
target triple = "spirv64-unknown-unknown"

define i1 @f() {
b0:
  br label %b1
b1:
  %v0 = call { i8, i1 } @llvm.smul.with.overflow.i8(i8 0, i8 0)
  %v1 = extractvalue { i8, i1 } %v0, 1
  ret i1 %v1
}

declare { i8, i1 } @llvm.smul.with.overflow.i8(i8, i8)
