;; format: 1
;; origin: found by difftest
;; fails: wasmer@7.0.1
;; fixed: not yet
;; With an imported table before it, table.set on a table aborts the process.
(module
  (import "host" "table" (table 1 funcref))
  (table $own 1 funcref)
  (func (export "f")
    (table.set $own (i32.const 0) (ref.null func))))
(invoke "f")
