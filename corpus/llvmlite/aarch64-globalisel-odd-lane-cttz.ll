; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:isel=global,opt=none,target=aarch64
; fixed: not yet
; A rule of AArch64's GlobalISel gives an invalid type for llvm.cttz of <4 x i5>.
target triple = "aarch64-unknown-linux-gnu"

define <4 x i5> @f(<4 x i5> %v0) {
b0:
  %v1 = call <4 x i5> @llvm.cttz.v4i5(<4 x i5> %v0, i1 false)
  ret <4 x i5> %v1
}

declare <4 x i5> @llvm.cttz.v4i5(<4 x i5>, i1)
