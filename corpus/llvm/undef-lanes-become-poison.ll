; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none
; fixed: not yet
; transform: opt-22 -O2 -S {in.ll}
; LLVM 22 vectorises the conversions and makes lanes 2 and 3 poison, where the source has undef.
target triple = "x86_64-unknown-linux-gnu"
define <4 x double> @f(i32 %a, i32 %b) "target-cpu"="core-avx2" {
  %x = sitofp i32 %a to double
  %y = sitofp i32 %b to double
  %one = insertelement <4 x double> undef, double %x, i32 0
  %two = insertelement <4 x double> %one, double %y, i32 1
  ret <4 x double> %two
}
; run: @f(1, 2) == <1.0, 2.0, ?, ?>
