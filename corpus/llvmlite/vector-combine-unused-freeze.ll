; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=vector-combine
; fixed: not yet
; vector-combine plans to freeze an index, gives up at a store in between, and fails the assertion that it froze it.
define void @f(ptr %p, ptr %q, i8 %n) {
  %lanes = load <4 x i16>, ptr %p
  store i8 0, ptr %q
  %index = and i8 %n, 3
  %changed = insertelement <4 x i16> %lanes, i16 0, i8 %index
  store <4 x i16> %changed, ptr %p
  ret void
}
