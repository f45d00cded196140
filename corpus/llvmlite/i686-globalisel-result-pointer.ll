; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:isel=global,opt=none,target=i686
; fixed: not yet
; On i686, a function that returns a struct through memory pops the hidden pointer if SelectionDAG compiles
; it, and not if GlobalISel does. So one cannot call the other.
target triple = "i686-unknown-linux-gnu"

define { i16, i32, i16, i32 } @f() {
b0:
  ret { i16, i32, i16, i32 } zeroinitializer
}

; run: @f() == 0, 0, 0, 0
