;; format: 1
;; origin: found by difftest
;; fails: wasmer@7.0.1:backend=singlepass
;; fixed: not yet
;; Singlepass passes the wrong value for a float argument of an imported function, if an integer follows it.
(module
  (import "host" "g" (func $host (param f32 i64)))
  (func (export "f")
    (call $host (f32.const 1) (i64.const 2))))
(invoke "f")
