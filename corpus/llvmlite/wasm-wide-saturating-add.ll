; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:cpu=generic+wide-arithmetic,opt=none,target=wasm32
; fixed: not yet
; With wide arithmetic, llvm.uadd.sat of i128 reads the local for the sum's upper half before it is set.
target triple = "wasm32-unknown-wasip1"

define i128 @f(i128 %a, i128 %b) {
b0:
  %r = call i128 @llvm.uadd.sat.i128(i128 %a, i128 %b)
  ret i128 %r
}

declare i128 @llvm.uadd.sat.i128(i128, i128)

; run: @f(0x00000000000000010000000000000000, 1) == 0x00000000000000010000000000000001
