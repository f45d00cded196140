;; format: 1
;; origin: found by difftest
;; fails: wasmer@7.0.1
;; fixed: not yet
;; With an imported table before it, a call through a null entry of a fixed table faults, and is reported as a memory access.
(module
  (import "host" "table" (table 1 funcref))
  (table $own 1 funcref)
  (func (export "f")
    (call_indirect $own (i32.const 0))))
(assert_trap (invoke "f") "uninitialized element")
