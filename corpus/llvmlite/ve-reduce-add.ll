; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,run=no,target=ve
; fixed: not yet
; The VE back end lowers llvm.vector.reduce.add to the node itself, and type legalisation fails its assertion
; against loops.
target triple = "ve-unknown-linux-gnu"

define i64 @f() {
b0:
  %v0 = call i64 @llvm.vector.reduce.add.v2i64(<2 x i64> zeroinitializer)
  ret i64 %v0
}

declare i64 @llvm.vector.reduce.add.v2i64(<2 x i64>)
