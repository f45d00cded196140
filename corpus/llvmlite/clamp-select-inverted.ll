; format: 1
; origin: https://github.com/llvm/llvm-project/issues/53252
; fails: llvmlite@0.43.0
; fixed: llvmlite@0.44.0
; A clamp made of two selects is rebuilt with the range test inverted.
define i16 @f(i16 %v, i16 %neg, i16 %pos) {
  %below = icmp slt i16 %v, 0
  %fill = select i1 %below, i16 %neg, i16 %pos
  %outside = icmp ugt i16 %v, 199
  %out = select i1 %outside, i16 %v, i16 %fill
  ret i16 %out
}
; run: @f(77, 5, 9) == 9
