;; format: 1
;; origin: found by difftest
;; fails: jsc@2.50.6
;; fixed: not yet
;; The validator refuses a delegate whose label is a plain block.
(module
  (func (export "f") (result i32)
    block (result i32) try (result i32) i32.const 1 delegate 0 end))
(assert_return (invoke "f") (i32.const 1))
