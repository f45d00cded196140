;; format: 1
;; origin: found by difftest
;; fails: wasmer@7.0.1:backend=singlepass
;; fixed: not yet
;; Singlepass leaves the operand's upper bits in the result of a 16-bit atomic add.
(module
  (memory 1)
  (func (export "f") (result i32)
    (i32.atomic.rmw16.add_u (i32.const 0) (i32.const -1))))
(assert_return (invoke "f") (i32.const 0))
