;; format: 1
;; origin: found by difftest
;; transform: wasm-opt --all-features -O3 {in.wasm} -o {out.wasm}
;; Binaryen 121 fails an assertion while it reads a copy from a 64-bit memory to a 32-bit one, which is valid.
(module
  (memory $wide i64 1)
  (memory $narrow 1)
  (func (export "f")
    (memory.copy $narrow $wide (i32.const 0) (i64.const 0) (i32.const 0))))
(assert_return (invoke "f"))
