;; format: 1
;; origin: https://github.com/bytecodealliance/wasmtime/issues/8112
;; fails: wasmtime@19.0.0
;; fixed: wasmtime@20.0.0
;; An f64 load merged into a select read 16 bytes, so the last 8 bytes of memory trap.
;; The global.set matters: it keeps the select in the same block as the load.
(module
  (memory 1)
  (data (i32.const 65528) "\05")
  (global $p (mut i32) (i32.const 65528))
  (global $out (mut f64) (f64.const 0))
  (func $f (param $c i32)
    (global.set $out (select (f64.load (global.get $p)) (f64.const 3) (local.get $c))))
  (func (export "main") (result i64) (call $f (i32.const 1)) (i64.reinterpret_f64 (global.get $out))))
(assert_return (invoke "main") (i64.const 5))
