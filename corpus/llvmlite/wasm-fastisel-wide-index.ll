; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=0,opt=none,target=wasm32
; fixed: not yet
; Wasm's FastISel uses an i64 index as a 32-bit address without truncating it, so the module is invalid.
target triple = "wasm32-unknown-wasip1"

@bytes = global [8 x i8] zeroinitializer

define i8 @f(i64 %index) {
b0:
  %place = getelementptr inbounds i8, ptr @bytes, i64 %index
  %r = load i8, ptr %place, align 1
  ret i8 %r
}

; run: @f(0) == 0
