;; format: 1
;; origin: found by difftest
;; fails: wasmer@7.0.1:backend=singlepass
;; fixed: not yet
;; Singlepass cannot put the result of a 16-bit cmpxchg in a spill slot, and refuses the module.
(module
  (memory 1)
  (func (export "f") (param i32 f64) (result i64)
    local.get 0 local.get 0 local.get 0 local.get 1
    (return (i64.atomic.rmw16.cmpxchg_u (i32.const 0) (i64.const 0) (i64.const 0)))))
(assert_return (invoke "f" (i32.const 0) (f64.const 0)) (i64.const 0))
