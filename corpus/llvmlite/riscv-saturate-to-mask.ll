; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:cpu=v-256,opt=none,run=no,target=riscv64
; fixed: not yet
; With vectors, the RISC-V back end fails an assertion on llvm.fptosi.sat to <2 x i1>: it looks for an integer
; vector type that does not exist.
target triple = "riscv64-unknown-linux-gnu"

define <2 x i1> @f(<2 x double> %v) {
b0:
  %r = call <2 x i1> @llvm.fptosi.sat.v2i1.v2f64(<2 x double> %v)
  ret <2 x i1> %r
}

declare <2 x i1> @llvm.fptosi.sat.v2i1.v2f64(<2 x double>)
