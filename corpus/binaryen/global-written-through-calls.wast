;; format: 1
;; origin: found by difftest
;; transform: wasm-opt --all-features --generate-global-effects --simplify-globals {in.wasm} -o {out.wasm}
;; Binaryen 121 fails an assertion in SimplifyGlobals: it counts each of these calls as a write of the global.
(module
  (global $flag (mut i32) (i32.const 0))
  (func $get (result i32) (global.get $flag))
  (func $set (global.set $flag (i32.const 1)))
  (func (export "f") (result i32)
    (if (call $get) (then (call $set)))
    (if (call $get) (then (call $set)))
    (i32.const 1)))
(assert_return (invoke "f") (i32.const 1))
