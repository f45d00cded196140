;; format: 1
;; origin: found by difftest
;; fails: wasmer@7.0.1:backend=singlepass
;; fixed: not yet
;; Singlepass cannot zero-extend the constant operand of a narrow i64 atomic add, and refuses the module.
(module
  (memory 1)
  (func (export "f") (result i64)
    (i64.atomic.rmw8.add_u (i32.const 0) (i64.const 0))))
(assert_return (invoke "f") (i64.const 0))
