; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:cpu=sve2-512,isel=global,opt=none,target=aarch64
; fixed: not yet
; With SVE, a rule of AArch64's GlobalISel gives an invalid type for a masked load of <5 x i8>.
target triple = "aarch64-unknown-linux-gnu"

define <5 x i8> @f(ptr %v0) {
b0:
  %v1 = call <5 x i8> @llvm.masked.load.v5i8.p0(ptr %v0, i32 1, <5 x i1> zeroinitializer, <5 x i8> zeroinitializer)
  ret <5 x i8> %v1
}

declare <5 x i8> @llvm.masked.load.v5i8.p0(ptr, i32, <5 x i1>, <5 x i8>)
