;; format: 1
;; origin: found by difftest
;; fails: jsc@2.50.6:tier=bbq
;; fixed: not yet
;; BBQ folds i32.shr_u without taking the count modulo 32.
(module
  (func (export "f") (result i32)
    (i32.shr_u (i32.const 1) (i32.const 32))))
(assert_return (invoke "f") (i32.const 1))
