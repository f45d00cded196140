; format: 1
; origin: difftest 0.1.0, seed 1, case 54, on LLVM 22.1
; fails: cmd:run=lli {in.ll}
; An address far outside a global may be computed, as long as it is not accessed. The back end folds the offset
; into a 32-bit relocation, which then overflows, and lli cannot link the program.
@g = internal global [56 x i8] zeroinitializer

define i8 @f(i1 %never) {
entry:
  br i1 %never, label %far, label %done
far:
  %p = getelementptr i8, ptr @g, i64 -2147483646
  %v = load i8, ptr %p
  ret i8 %v
done:
  ret i8 1
}

; run: @f(0) == 1
