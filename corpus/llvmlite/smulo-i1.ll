; format: 1
; origin: found by difftest
; fails: llvmlite@0.43.0
; fixed: llvmlite@0.45.1
; In i1, -1 times -1 overflows, but the constant is taken for +1 and the multiply is dropped.
define i1 @f(i1 %a) {
  %p = call {i1, i1} @llvm.smul.with.overflow.i1(i1 %a, i1 true)
  %o = extractvalue {i1, i1} %p, 1
  ret i1 %o
}
declare {i1, i1} @llvm.smul.with.overflow.i1(i1, i1)
; run: @f(1) == 1
