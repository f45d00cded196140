; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=ipsccp
; fixed: not yet
; RISC-V's cost model takes sitofp of <4 x i12> for an extension, and reaches unreachable code when ipsccp
; asks for its cost.
target triple = "riscv64-unknown-linux-gnu"

define <4 x float> @f(<4 x i12> %v0) "target-features"="+m,+a,+f,+d,+c,+zba,+zbb,+zbc,+zbs,+v,+zvl256b" {
b0:
  %v1 = sitofp <4 x i12> %v0 to <4 x float>
  ret <4 x float> %v1
}
