;; format: 1
;; origin: https://github.com/bytecodealliance/wasmtime/pull/6728
;; fails: wasmtime@11.0.0
;; fixed: wasmtime@12.0.0
;; Merging two comparisons of the same operands into "always true" made a scalar constant of vector type.
(module
  (func $f (param $x v128) (param $y v128) (result v128)
    (v128.or (i8x16.le_s (local.get $x) (local.get $y)) (i8x16.gt_s (local.get $x) (local.get $y))))
  (func (export "main") (result i32)
    (i8x16.bitmask (call $f (v128.const i64x2 3 4) (v128.const i64x2 0 -1)))))
(assert_return (invoke "main") (i32.const 65535))
