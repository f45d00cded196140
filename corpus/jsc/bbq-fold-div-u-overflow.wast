;; format: 1
;; origin: found by difftest
;; fails: jsc@2.50.6:tier=bbq
;; fixed: not yet
;; BBQ applies the overflow check of signed division to an unsigned one of constants, which then traps.
(module
  (func (export "f") (result i64)
    (i64.div_u (i64.const 0x8000000000000000) (i64.const -1))))
(assert_return (invoke "f") (i64.const 0))
