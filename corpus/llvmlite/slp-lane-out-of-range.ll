; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=slp-vectorizer
; fixed: not yet
; slp-vectorizer fails an assertion on an extractelement whose constant index is out of range, which only
; gives poison.
target triple = "x86_64-unknown-linux-gnu"
define <2 x float> @f(<2 x float> %v) {
  %beyond = extractelement <2 x float> %v, i32 5
  %second = extractelement <2 x float> %v, i32 1
  %a = fmul float %beyond, %beyond
  %b = fmul float %second, %second
  %low = insertelement <2 x float> poison, float %a, i32 0
  %both = insertelement <2 x float> %low, float %b, i32 1
  ret <2 x float> %both
}
; run: @f(<2.0, 3.0>) == <poison, 9.0>
