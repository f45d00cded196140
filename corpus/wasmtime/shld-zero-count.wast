;; format: 1
;; origin: https://github.com/bytecodealliance/wasmtime/pull/12321
;; fails: wasmtime@40.0.0:opt=none
;; fixed: wasmtime@41.0.0
;; (a << 0) | (b >> 32) matched the double-shift pattern, which then ignores b.
(module
  (global $a (mut i32) (i32.const 0x500))
  (global $b (mut i32) (i32.const 0x00a))
  (func (export "main") (result i32)
    (i32.or (i32.shl (global.get $a) (i32.const 0)) (i32.shr_u (global.get $b) (i32.const 32)))))
(assert_return (invoke "main") (i32.const 1290))
