; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,run=no,target=s390x
; fixed: not yet
; Without vectors, SystemZ cannot find a place for a <1 x i128> argument.
target triple = "s390x-unknown-linux-gnu"

define void @f(<1 x i128> %v0) {
b0:
  ret void
}
