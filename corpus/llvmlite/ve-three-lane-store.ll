; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,run=no,target=ve
; fixed: not yet
; The VE back end cannot select the bitcast that it makes to store a <3 x i32>.
target triple = "ve-unknown-linux-gnu"

define void @f(<3 x i32> %v0, ptr %v1) {
b0:
  store <3 x i32> %v0, ptr %v1, align 16
  ret void
}
