; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=vector-combine
; fixed: not yet
; vector-combine fails an assertion on a shuffle of a select of constants.
define <1 x i64> @f() {
b0:
  %v0 = select <3 x i1> zeroinitializer, <3 x i64> zeroinitializer, <3 x i64> zeroinitializer
  %v1 = shufflevector <3 x i64> %v0, <3 x i64> %v0, <1 x i32> <i32 2>
  ret <1 x i64> %v1
}
