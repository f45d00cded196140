;; format: 1
;; origin: https://github.com/bytecodealliance/wasmtime/pull/11931
;; fails: wasmtime@38.0.0
;; fixed: wasmtime@39.0.0
;; The most negative divisor was taken for a positive power of two.
(module
  (global $x (mut i32) (i32.const 0x80000000))
  (func (export "main") (result i32)
    (i32.div_s (global.get $x) (i32.const 0x80000000))))
(assert_return (invoke "main") (i32.const 1))
