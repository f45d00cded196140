; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=vector-combine
; fixed: not yet
; cause: Constant folding gets a bitcast between vectors wrong when neither lane width divides the other.
; vector-combine fails an assertion on an `or` of a constant and a bitcast between vectors of uneven lanes.
define <3 x i8> @f(<4 x i6> %x) {
  %bytes = bitcast <4 x i6> %x to <3 x i8>
  %marked = or <3 x i8> %bytes, <i8 0, i8 0, i8 -1>
  ret <3 x i8> %marked
}
