;; format: 1
;; origin: found by difftest
;; fails: jsc@2.50.6:tier=bbq
;; fixed: not yet
;; BBQ loses the sign of a negative constant in copysign.
(module
  (func (export "f") (param f64) (result f64)
    (f64.copysign (local.get 0) (f64.const -1))))
(assert_return (invoke "f" (f64.const 0)) (f64.const -0))
