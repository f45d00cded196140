; format: 1
; origin: https://github.com/llvm/llvm-project/issues/54369
; fails: llvmlite@0.43.0:codegen=0,opt=0
; fixed: llvmlite@0.44.0
; Materialising 0 clobbers the flags between the subtraction and the cmov.
define i32 @f(i32 %a, i32 %b) {
  %p = call {i32, i1} @llvm.usub.with.overflow.i32(i32 %a, i32 %b)
  %borrow = extractvalue {i32, i1} %p, 1
  %out = select i1 %borrow, i32 7, i32 0
  ret i32 %out
}
declare {i32, i1} @llvm.usub.with.overflow.i32(i32, i32)
; run: @f(3, 8) == 7
