;; format: 1
;; origin: found by difftest
;; transform: wasm-opt --all-features -O3 {in.wasm} -o {out.wasm}
;; Binaryen 121 cannot read a table with an initial value, though it takes the rest of typed function references.
(module
  (table 1 (ref func) (ref.func $f))
  (func $f (export "f")))
(assert_return (invoke "f"))
