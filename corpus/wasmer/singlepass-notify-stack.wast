;; format: 1
;; origin: found by difftest
;; fails: wasmer@7.0.1:backend=singlepass
;; fixed: not yet
;; Singlepass loses track of its stack at memory.atomic.notify when operands are spilled, and refuses the module.
(module
  (memory 1)
  (func (export "f") (param f64 i32 i64) (result i32)
    local.get 0 local.get 1 local.get 2 local.get 1 local.get 0
    (return (memory.atomic.notify (i32.const 0) (local.get 1)))))
(assert_return (invoke "f" (f64.const 0) (i32.const 0) (i64.const 0)) (i32.const 0))
