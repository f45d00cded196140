;; format: 1
;; origin: https://github.com/bytecodealliance/wasmtime/pull/13498
;; fails: wasmtime@45.0.0
;; fixed: wasmtime@46.0.1
;; A reference that is live around a loop shared its stack slot with one made inside the loop.
(module
  (type $cell (array (mut i64)))
  (func $first (param (ref null $cell)) (result i64) (array.get $cell (local.get 0) (i32.const 0)))
  (func $pause)
  (func (export "main") (param $left i32) (result i64)
    (local $fixed (ref null $cell)) (local $fresh (ref null $cell)) (local $product i64)
    (local.set $product (i64.const 1))
    (local.set $fixed (array.new_fixed $cell 1 (i64.const 3)))
    (loop $more
      (local.set $product (i64.mul (call $first (local.get $fixed)) (local.get $product)))
      (local.set $fresh (array.new_fixed $cell 1 (i64.const 1000)))
      (br_if $more (local.tee $left (i32.sub (local.get $left) (i32.const 1)))))
    (call $pause)
    (i64.add (call $first (local.get $fresh)) (local.get $product))))
(assert_return (invoke "main" (i32.const 4)) (i64.const 1081))
