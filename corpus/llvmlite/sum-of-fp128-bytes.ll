; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:cpu=x86-64-v3,opt=none
; fixed: not yet
; With AVX2, the x86 back end fails an assertion on the sum of the bytes of an fp128.
define i8 @f(fp128 %x) {
  %bytes = bitcast fp128 %x to <16 x i8>
  %sum = call i8 @llvm.vector.reduce.add.v16i8(<16 x i8> %bytes)
  ret i8 %sum
}
