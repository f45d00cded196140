; format: 1
; origin: found by difftest
; transform: opt-22 -passes=slp-vectorizer -S {in.ll}
; slp-vectorizer turns one lane's `sub nuw 1` into an addition of -1 and keeps nuw, so that lane is poison.
define i8 @f(i8 %x) {
  %a = add nuw i8 %x, 0
  %b = add nuw i8 0, 0
  %c = sub nuw i8 1, 1
  %ab = call i8 @llvm.umax.i8(i8 %a, i8 0)
  %abb = call i8 @llvm.umax.i8(i8 %ab, i8 %b)
  %most = call i8 @llvm.umax.i8(i8 %abb, i8 %c)
  ret i8 %most
}
; run: @f(0) == 0
