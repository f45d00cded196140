; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:opt=none
; fixed: not yet
; A lane that fptoui makes poison is not masked when its vector is returned through memory, so its upper bits
; land in the next lane.
define { [4 x i64], <2 x i25> } @f(<2 x double> %x) {
  %lanes = fptoui <2 x double> %x to <2 x i25>
  %result = insertvalue { [4 x i64], <2 x i25> } zeroinitializer, <2 x i25> %lanes, 1
  ret { [4 x i64], <2 x i25> } %result
}
; run: @f(<-4.0, 0.0>) == 0, 0, 0, 0, <poison, 0>
