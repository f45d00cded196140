; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:cpu=simd,opt=none,target=wasm32
; fixed: not yet
; With SIMD, a shift of narrow lanes by a vector is done lane by lane in i32, and lshr shifts in whatever is
; above the lane.
target triple = "wasm32-unknown-wasip1"

define <3 x i16> @f(<3 x i16> %a, <3 x i16> %b) {
b0:
  %r = lshr <3 x i16> %a, %b
  ret <3 x i16> %r
}

; run: @f(<-1, -1, -1>, <1, 0, 2>) == <32767, -1, 16383>
