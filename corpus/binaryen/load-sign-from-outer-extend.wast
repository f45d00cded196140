;; format: 1
;; origin: https://github.com/WebAssembly/binaryen/pull/7069
;; transform: wasm-opt -all --pick-load-signs {in.wasm} -o {out.wasm}
;; In Binaryen 118, an unsigned load turns signed because an extension sits two levels above its only use.
(module
  (memory 1)
  (data (i32.const 6) "\00\90")
  (func (export "main") (param $by i32) (result i32) (local $half i32)
    (local.set $half (i32.load16_u (i32.const 6)))
    (i32.extend16_s (i32.shr_u (local.get $half) (local.get $by)))))
(assert_return (invoke "main" (i32.const 4)) (i32.const 2304))
