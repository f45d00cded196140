;; format: 1
;; origin: found by difftest
;; fails: wasmer@7.0.1
;; fixed: not yet
;; A wait on an unshared memory does not trap if the value differs.
(module
  (memory 1)
  (func (export "f") (result i32)
    (memory.atomic.wait64 (i32.const 0) (i64.const 1) (i64.const 0))))
(assert_trap (invoke "f") "expected shared memory")
