; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,run=no,target=ppc64le
; fixed: not yet
; The PowerPC back end cannot select llvm.umul.fix.sat of i1.
target triple = "powerpc64le-unknown-linux-gnu"

define i1 @f(i1 %a, i1 %b) {
b0:
  %r = call i1 @llvm.umul.fix.sat.i1(i1 %a, i1 %b, i32 0)
  ret i1 %r
}

declare i1 @llvm.umul.fix.sat.i1(i1, i1, i32)
