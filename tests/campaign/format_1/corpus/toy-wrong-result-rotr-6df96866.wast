;; format: 1
;; origin: difftest 0.1.0, seed 1, case 13
;; fails: toy@1.0
;; toy 1.0 traps differently.
(module
  (func $f0 (export "d") (result i64)
    i64.const 0
    i64.const 0
    i64.rotr))
(assert_return (invoke "d") (i64.const 0))
