;; format: 1
;; origin: https://github.com/bytecodealliance/wasmtime/pull/13337
;; fails: wasmtime@45.0.0:backend=winch
;; fixed: wasmtime@46.0.1
;; The alignment test added the static offset at the access width (16 bits).
(module
  (memory 2 2)
  (data (i32.const 65540) "\07")
  (global $p (mut i32) (i32.const 4))
  (func (export "main") (result i32) (i32.atomic.load16_u offset=65536 (global.get $p))))
(assert_return (invoke "main") (i32.const 7))
