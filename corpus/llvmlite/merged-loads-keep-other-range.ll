; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=instcombine
; fixed: not yet
; instcombine replaces a load of a vector by an earlier load of an integer, and merges their ranges, which are
; of different types.
define i64 @f(ptr %p, ptr %out) {
  %whole = load i64, ptr %p, !range !0
  %lanes = load <8 x i8>, ptr %p, !range !1
  store <8 x i8> %lanes, ptr %out
  ret i64 %whole
}

!0 = !{i64 0, i64 1000}
!1 = !{i8 0, i8 100}
