; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=0,cpu=sve-256,isel=fast,opt=none,target=aarch64
; fixed: not yet
; With 256-bit SVE, a <4 x double> that FastISel needs in another block is copied from a Z register to a Q
; register, which is not implemented.
target triple = "aarch64-unknown-linux-gnu"

define { <4 x double> } @f() {
b0:
  %v0 = call <4 x double> @llvm.fabs.v4f64(<4 x double> zeroinitializer)
  %v1 = call <4 x double> @llvm.copysign.v4f64(<4 x double> zeroinitializer, <4 x double> %v0)
  br label %b1
b1:
  %v2 = insertvalue { <4 x double> } poison, <4 x double> %v1, 0
  ret { <4 x double> } %v2
}

declare <4 x double> @llvm.fabs.v4f64(<4 x double>)
declare <4 x double> @llvm.copysign.v4f64(<4 x double>, <4 x double>)
