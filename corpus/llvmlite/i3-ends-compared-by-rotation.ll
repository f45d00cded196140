; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none
; fixed: not yet
; The code generator compares the lowest and the highest bit of an i3 through a rotation, which brings in the
; middle bit.
define i1 @f(i3 %x) {
  %lowest = and i3 %x, 1
  %highest = lshr i3 %x, 2
  %differ = icmp ne i3 %lowest, %highest
  ret i1 %differ
}
; run: @f(2) == 0
