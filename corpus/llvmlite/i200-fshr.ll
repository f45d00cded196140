; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0
; fixed: not yet
; cause: The code generator crashes on a funnel shift of i200 with a variable count.
; The code generator crashes on llvm.fshr of i200 with a variable count.
define i200 @f(i200 %a, i200 %b, i200 %n) {
  %r = call i200 @llvm.fshr.i200(i200 %a, i200 %b, i200 %n)
  ret i200 %r
}
declare i200 @llvm.fshr.i200(i200, i200, i200)
; run: @f(0, 2, 1) == 1
