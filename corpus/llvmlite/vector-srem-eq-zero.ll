; format: 1
; origin: https://github.com/llvm/llvm-project/issues/77169
; fails: llvmlite@0.44.0
; fixed: llvmlite@0.45.1
; The divisibility test is wrong for the minimum value and power-of-two lanes.
define i8 @f(i16 %a) {
  %one = insertelement <8 x i16> zeroinitializer, i16 %a, i32 0
  %v = shufflevector <8 x i16> %one, <8 x i16> zeroinitializer, <8 x i32> zeroinitializer
  %r = srem <8 x i16> %v, <i16 4, i16 5, i16 8, i16 7, i16 16, i16 9, i16 2, i16 64>
  %z = icmp eq <8 x i16> %r, zeroinitializer
  %out = bitcast <8 x i1> %z to i8
  ret i8 %out
}
; run: @f(32768) == 213
