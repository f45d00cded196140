;; format: 1
;; origin: found by difftest
;; fails: wasmer@7.0.1
;; fixed: not yet
;; Cranelift reads past an f64 that it loads for copysign, and so traps at the end of memory.
(module
  (memory 1)
  (func (export "f") (result f64)
    (return (f64.copysign (f64.load (i32.const 65528)) (f64.const 0)))))
(assert_return (invoke "f") (f64.const 0))
