; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=vector-combine
; fixed: not yet
; vector-combine loads a lane of <2 x i24> from offset 4, as in an array, although a vector's lanes are packed.
@g = global [8 x i8] c"\01\02\03\04\05\06\07\08", align 8

define i24 @f(i8 noundef %index) {
  %lanes = load <2 x i24>, ptr @g, align 8
  %lane = and i8 %index, 1
  %chosen = extractelement <2 x i24> %lanes, i8 %lane
  ret i24 %chosen
}

; run: @f(1) == 394500
