; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,run=no,target=amdgcn
; fixed: not yet
; For AMDGPU, a store of a <4 x i1> to private memory becomes a truncating store of a scalar, which fails an
; assertion.
target triple = "amdgcn-amd-amdhsa"

define void @f(ptr addrspace(5) %p, <4 x i16> %v) {
b0:
  %mask = trunc <4 x i16> %v to <4 x i1>
  store <4 x i1> %mask, ptr addrspace(5) %p, align 1
  ret void
}
