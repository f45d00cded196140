;; format: 1
;; origin: https://github.com/WebAssembly/binaryen/pull/8433
;; transform: wasm-opt -all --generate-global-effects --simplify-globals {in.wasm} -o {out.wasm}
;; In Binaryen 121, a call that reads a global is counted as its only global.get, so the writes are removed.
(module
  (global $level (mut i32) (i32.const 4))
  (func $peek (result i32) (global.get $level))
  (func $raise
    (if (i32.lt_s (call $peek) (i32.const 10))
      (then (global.set $level (i32.const 25)))))
  (func (export "main") (result i32)
    (call $raise)
    (call $peek)))
(assert_return (invoke "main") (i32.const 25))
