; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none
; fixed: not yet
; transform: opt-22 -O2 -S {in.ll}
; LLVM 22 infers noundef on a result that nofpclass makes poison, so a defined call becomes undefined.
define nofpclass(nan) float @f(float noundef %x) {
  ret float %x
}
; run: @f(nan) == poison
