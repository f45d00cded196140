; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=instcombine
; fixed: not yet
; instcombine swaps the arguments of a commutative intrinsic, and leaves their attributes in place. The constant is then poison.
define i8 @f(i8 %x) {
  %sum = call i8 @llvm.sadd.sat.i8(i8 1, i8 range(i8 2, 21) %x)
  ret i8 %sum
}
; run: @f(6) == 7
