; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:isel=global,opt=none,run=no,target=amdgcn
; fixed: not yet
; A rule of AMDGPU's GlobalISel gives an invalid type for a store of i39 to private memory.
target triple = "amdgcn-amd-amdhsa"

define void @f(ptr addrspace(5) %p) {
b0:
  store i39 0, ptr addrspace(5) %p, align 8
  ret void
}
