;; format: 1
;; origin: found by difftest
;; fails: jsc@2.50.6
;; fixed: not yet
;; OMG removes a promotion that is demoted again, so a signalling NaN is not quieted.
(module
  (func (export "f") (param f32) (result f32)
    (f32.demote_f64 (f64.promote_f32 (local.get 0)))))
(assert_return (invoke "f" (f32.const nan:0x1)) (f32.const nan:arithmetic))
