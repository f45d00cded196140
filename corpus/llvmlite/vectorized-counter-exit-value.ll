; format: 1
; origin: https://github.com/llvm/llvm-project/issues/205799
; fails: llvmlite@0.50.0
; fixed: not yet
; After vectorisation a conditionally incremented counter leaves the loop one too high.
define i32 @f(i8 %limit, i32 %step) {
entry:
  br label %head
head:
  %n = phi i8 [ 0, %entry ], [ %n2, %join ]
  %acc = phi i32 [ 0, %entry ], [ %acc2, %join ]
  %done = phi i1 [ false, %entry ], [ %done2, %join ]
  br i1 %done, label %exit, label %test
test:
  %more = icmp ult i8 %n, %limit
  br i1 %more, label %work, label %join
work:
  %acc1 = add i32 %acc, %step
  %n1 = add i8 %n, 1
  br label %join
join:
  %n2 = phi i8 [ %n1, %work ], [ %n, %test ]
  %acc2 = phi i32 [ %acc1, %work ], [ %acc, %test ]
  %done2 = phi i1 [ false, %work ], [ true, %test ]
  br label %head
exit:
  %hi = shl i32 %acc, 8
  %lo = zext i8 %n to i32
  %out = or i32 %hi, %lo
  ret i32 %out
}
; run: @f(127, 5) == 162687
