;; format: 1
;; origin: https://github.com/bytecodealliance/wasmtime/pull/10470
;; fails: wasmtime@30.0.0
;; fixed: wasmtime@32.0.0
;; array.fill took its element count from the start index.
(module
  (type $a (array (mut i32)))
  (global $n (mut i32) (i32.const 3))
  (func (export "main") (result i32) (local $r (ref $a))
    (local.set $r (array.new $a (i32.const 5) (i32.const 8)))
    (array.fill $a (local.get $r) (i32.const 1) (i32.const 77) (global.get $n))
    (array.get $a (local.get $r) (i32.const 3))))
(assert_return (invoke "main") (i32.const 77))
