; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,run=no,target=thumbv8m
; fixed: not yet
; With MVE, the ARM back end cannot find a register for a <4 x i1> argument.
target triple = "thumbv8.1m.main-unknown-none-eabihf"

define void @f(<4 x i1> %v0) {
b0:
  ret void
}
