; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0
; fixed: not yet
; transform: opt-22 -O2 -S {in.ll}
; LLVM 22 takes this calloc to succeed. Its size overflows, so C23 demands a null pointer.
declare ptr @calloc(i64, i64)
define i1 @f() {
  %p = call ptr @calloc(i64 -1, i64 -1)
  %failed = icmp eq ptr %p, null
  ret i1 %failed
}
; run: @f() == 1
