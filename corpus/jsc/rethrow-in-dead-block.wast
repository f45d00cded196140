;; format: 1
;; origin: found by difftest
;; fails: jsc@2.50.6
;; fixed: not yet
;; The validator miscounts the label of a rethrow within a block of dead code, and refuses it.
(module
  (func (export "f") (result i32)
    try $caught catch_all br $caught if rethrow $caught end end i32.const 1))
(assert_return (invoke "f") (i32.const 1))
