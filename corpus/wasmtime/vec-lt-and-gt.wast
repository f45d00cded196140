;; format: 1
;; origin: https://github.com/bytecodealliance/wasmtime/pull/12335
;; fails: wasmtime@40.0.0
;; fixed: wasmtime@41.0.0
;; The scalar rewrite of (x < y) & (x > y) also fired on vectors.
(module
  (func $f (param $x v128) (param $y v128) (result v128)
    (v128.and (i8x16.lt_s (local.get $x) (local.get $y)) (i8x16.gt_s (local.get $x) (local.get $y))))
  (func (export "main") (result i32)
    (i8x16.bitmask (call $f (v128.const i64x2 3 4) (v128.const i64x2 0 -1)))))
(assert_return (invoke "main") (i32.const 0))
