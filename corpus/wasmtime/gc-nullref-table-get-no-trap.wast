;; format: 1
;; origin: https://github.com/bytecodealliance/wasmtime/issues/10353
;; fails: wasmtime@31.0.0
;; fixed: wasmtime@32.0.0
;; Reading a table that can hold only null skipped the load, and with it the bounds trap.
(module
  (table $nulls 3 nullref)
  (func (export "main") (param $at i32) (result i32)
    (ref.is_null (table.get $nulls (local.get $at)))))
(assert_trap (invoke "main" (i32.const 3)) "out of bounds table access")
