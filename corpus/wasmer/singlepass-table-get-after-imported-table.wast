;; format: 1
;; origin: found by difftest
;; fails: wasmer@7.0.1:backend=singlepass
;; fixed: not yet
;; With an imported table before it, Singlepass checks table.get against the bounds of the next table.
(module
  (import "host" "table" (table 1 funcref))
  (table $own 6 funcref)
  (table 1 funcref)
  (func (export "f") (result i32)
    (ref.is_null (table.get $own (i32.const 1)))))
(assert_return (invoke "f") (i32.const 1))
