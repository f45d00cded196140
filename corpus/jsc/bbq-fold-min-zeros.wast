;; format: 1
;; origin: found by difftest
;; fails: jsc@2.50.6:tier=bbq
;; fixed: not yet
;; BBQ folds min(0, -0) to 0.
(module
  (func (export "f") (result f32)
    (f32.min (f32.const 0) (f32.const -0))))
(assert_return (invoke "f") (f32.const -0))
