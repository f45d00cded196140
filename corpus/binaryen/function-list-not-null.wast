;; format: 1
;; origin: found by difftest
;; transform: wasm-opt --all-features {in.wasm} -o {out.wasm}
;; Binaryen 121 takes a segment that lists functions to be nullable, and so refuses this valid module. Its type
;; is (ref func).
(module
  (type $functions (array (ref func)))
  (elem $none func)
  (func (export "f") (result i32)
    (array.len (array.new_elem $functions $none (i32.const 0) (i32.const 0)))))
(assert_return (invoke "f") (i32.const 0))
