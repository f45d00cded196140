;; format: 1
;; origin: https://github.com/bytecodealliance/wasmtime/pull/8118
;; fails: wasmtime@19.0.0:cpu=sse4
;; fixed: wasmtime@20.0.0
;; Without AVX, a load feeding a rounding instruction read 16 bytes.
(module
  (memory 1)
  (data (i32.const 65534) "\04\40")
  (global $p (mut i32) (i32.const 65528))
  (global $out (mut f64) (f64.const 0))
  (func $f (global.set $out (f64.floor (f64.load (global.get $p)))))
  (func (export "main") (result i64) (call $f) (i64.reinterpret_f64 (global.get $out))))
(assert_return (invoke "main") (i64.const 4611686018427387904))
