;; format: 1
;; origin: found by difftest
;; fails: jsc@2.50.6:tier=bbq
;; fixed: not yet
;; BBQ folds max of a signalling NaN to that NaN, unquieted.
(module
  (func (export "f") (result f32)
    (f32.max (f32.const nan:0x1) (f32.const 0))))
(assert_return (invoke "f") (f32.const nan:arithmetic))
