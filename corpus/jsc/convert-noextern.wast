;; format: 1
;; origin: found by difftest
;; fails: jsc@2.50.6
;; fixed: not yet
;; The validator refuses a subtype of externref as the operand of any.convert_extern.
(module
  (func (export "f") (result i32)
    (ref.is_null (any.convert_extern (ref.null noextern)))))
(assert_return (invoke "f") (i32.const 1))
