;; format: 1
;; origin: https://github.com/bytecodealliance/wasmtime/pull/12504
;; fails: wasmtime@41.0.0:verify=on
;; fixed: wasmtime@42.0.0
;; Comparing a select of two i64 literals with one of them reused the i32 condition at the wrong type.
(module
  (global $c (mut i32) (i32.const 3))
  (func (export "main") (result i32)
    (i64.eq (select (i64.const 70) (i64.const 90) (global.get $c)) (i64.const 70))))
(assert_return (invoke "main") (i32.const 1))
