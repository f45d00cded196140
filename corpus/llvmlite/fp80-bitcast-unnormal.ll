; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=instcombine
; fixed: not yet
; Constant folding turns a bitcast to an unnormal x86_fp80 into a NaN. A bitcast changes no bits.
@cell = global x86_fp80 0xK00000000000000000000
define void @f() {
  %bits = shl i80 1, 78
  %float = bitcast i80 %bits to x86_fp80
  store x86_fp80 %float, ptr @cell
  ret void
}
; run: @f()
