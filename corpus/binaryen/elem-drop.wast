;; format: 1
;; origin: found by difftest
;; transform: wasm-opt --all-features -O3 {in.wasm} -o {out.wasm}
;; Binaryen 121 cannot read elem.drop, though it takes the rest of bulk memory.
(module
  (elem $segment func)
  (func (export "f") (elem.drop $segment)))
(assert_return (invoke "f"))
