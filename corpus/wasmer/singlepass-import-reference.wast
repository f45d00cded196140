;; format: 1
;; origin: found by difftest
;; fails: wasmer@7.0.1:backend=singlepass
;; fixed: not yet
;; Singlepass refuses an imported function that takes a reference.
(module
  (import "host" "g" (func (param externref)))
  (func (export "f") (result i32)
    (i32.const 1)))
(assert_return (invoke "f") (i32.const 1))
