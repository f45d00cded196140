;; format: 1
;; origin: found by difftest
;; transform: wasm-opt --all-features -O3 {in.wasm} -o {out.wasm}
;; Binaryen 121 finds an element segment of a non-nullable type invalid. A segment may have any reference type.
(module
  (type $struct (struct))
  (elem (ref $struct))
  (func (export "f")))
(assert_return (invoke "f"))
