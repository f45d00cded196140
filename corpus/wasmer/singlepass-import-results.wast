;; format: 1
;; origin: found by difftest
;; fails: wasmer@7.0.1:backend=singlepass
;; fixed: not yet
;; Singlepass panics on an imported function with several results.
(module
  (import "host" "g" (func (result i64 i64)))
  (func (export "f") (result i32)
    (i32.const 1)))
(assert_return (invoke "f") (i32.const 1))
