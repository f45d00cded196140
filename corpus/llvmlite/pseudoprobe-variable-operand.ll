; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none
; fixed: not yet
; The verifier takes llvm.pseudoprobe with an operand that is no constant, and the code generator then fails a cast.
define void @f(i32 %kind) {
  call void @llvm.pseudoprobe(i64 1, i64 1, i32 %kind, i64 -1)
  ret void
}
; run: @f(0)
