; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0
; fixed: not yet
; transform: opt-22 -O2 -S {in.ll}
; LLVM 22: instcombine takes a product of sign-extended bits to be their conjunction. With an odd number of
; lanes, all set, it is -1.
define i32 @f(<3 x i1> %bits) {
  %signs = sext <3 x i1> %bits to <3 x i32>
  %product = call i32 @llvm.vector.reduce.mul.v3i32(<3 x i32> %signs)
  ret i32 %product
}
; run: @f(<1, 1, 1>) == -1
