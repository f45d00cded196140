;; format: 1
;; origin: found by difftest
;; fails: wasmer@7.0.1
;; fixed: not yet
;; memory.atomic.notify does not check its address.
(module
  (memory 1)
  (func (export "f") (result i32)
    (memory.atomic.notify offset=0x80000000 (i32.const 0) (i32.const 0))))
(assert_trap (invoke "f") "out of bounds memory access")
