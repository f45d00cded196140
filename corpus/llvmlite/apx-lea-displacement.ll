; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=0,cpu=diamondrapids,opt=none,run=no,target=x86_64,verify=yes
; fixed: not yet
; With APX, an addition of -1 is compressed into a lea whose displacement is 4294967295.
target triple = "x86_64-unknown-linux-gnu"

define internal i32 @f(i32 %v0) {
b0:
  %v1 = add i32 -1, %v0
  ret i32 %v1
}
