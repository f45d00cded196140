; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:cpu=diamondrapids,opt=none,run=no,target=x86_64,verify=yes
; fixed: not yet
; With APX, a 64-bit constant is put in a register class that its instruction cannot encode, as the machine
; verifier says.
target triple = "x86_64-unknown-linux-gnu"

define i64 @f(i1 %v0) {
b0:
  br i1 %v0, label %b2, label %b1
b1:
  br label %b2
b2:
  %v1 = phi i64 [ 1, %b1 ], [ 0, %b0 ]
  ret i64 %v1
}
