; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=0,opt=none,run=no,target=hexagon
; fixed: not yet
; At -O0, the Hexagon back end cannot select a bitcast of a double constant to a vector.
target triple = "hexagon-unknown-linux-musl"

define { <8 x i16> } @f() {
b0:
  %v0 = bitcast <2 x double> zeroinitializer to <8 x i16>
  br label %b1
b1:
  %v1 = insertvalue { <8 x i16> } poison, <8 x i16> %v0, 0
  ret { <8 x i16> } %v1
}
