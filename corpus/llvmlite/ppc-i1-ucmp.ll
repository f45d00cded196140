; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,run=no,target=ppc64le
; fixed: not yet
; The PowerPC back end cannot select llvm.ucmp of i1.
target triple = "powerpc64le-unknown-linux-gnu"

define i32 @f(i1 %a, i1 %b) {
b0:
  %r = call i32 @llvm.ucmp.i32.i1(i1 %a, i1 %b)
  ret i32 %r
}

declare i32 @llvm.ucmp.i32.i1(i1, i1)
