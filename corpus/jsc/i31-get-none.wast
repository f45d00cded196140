;; format: 1
;; origin: found by difftest
;; fails: jsc@2.50.6
;; fixed: not yet
;; The validator refuses a subtype of i31ref as the operand of i31.get_s.
(module
  (func (export "f") (result i32)
    (i31.get_s (ref.null none))))
(assert_trap (invoke "f") "null i31 reference")
