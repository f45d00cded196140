;; format: 1
;; origin: found by difftest
;; transform: wasm-opt --all-features -O3 {in.wasm} -o {out.wasm}
;; Binaryen 121 does not count a declarative element segment when it reads indices, so it refuses this valid module.
(module
  (table 1 funcref)
  (elem $declared declare func)
  (func (export "f")
    (table.init $declared (i32.const 0) (i32.const 0) (i32.const 0))))
(assert_return (invoke "f"))
