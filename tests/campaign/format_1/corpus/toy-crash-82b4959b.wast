;; format: 1
;; origin: difftest 0.1.0, seed 1, case 2
;; fails: toy@1.0
;; toy 1.0 crashes.
(module
  (func $f0 (result i64)
    i64.const 0
    i64.popcnt))
