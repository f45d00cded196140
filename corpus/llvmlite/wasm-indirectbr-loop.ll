; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none,run=no,target=wasm32
; fixed: not yet
; For Wasm, ScalarEvolution fails an assertion on a loop that is closed by indirectbr, once that has been
; expanded.
target triple = "wasm32-unknown-wasip1"

define void @f() {
b0:
  indirectbr ptr blockaddress(@f, %before), [label %before, label %skip]
before:
  br label %loop
loop:
  %count = phi i8 [ 0, %before ], [ %next, %loop ]
  %next = add i8 %count, 0
  %is_done = icmp sge i8 %next, 0
  %to = select i1 %is_done, ptr blockaddress(@f, %done), ptr blockaddress(@f, %loop)
  indirectbr ptr %to, [label %done, label %loop]
done:
  ret void
skip:
  ret void
}
