; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:cpu=z15,opt=none,run=no,target=s390x
; fixed: not yet
; Type legalisation fails an assertion on llvm.frexp of <2 x double>. It does so for i686, PowerPC and Wasm
; too.
target triple = "s390x-unknown-linux-gnu"

define { <2 x double>, <2 x i32> } @f(<2 x double> %a) {
b0:
  %r = call { <2 x double>, <2 x i32> } @llvm.frexp.v2f64.v2i32(<2 x double> %a)
  ret { <2 x double>, <2 x i32> } %r
}

declare { <2 x double>, <2 x i32> } @llvm.frexp.v2f64.v2i32(<2 x double>)
