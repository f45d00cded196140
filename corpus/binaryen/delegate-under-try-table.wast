;; format: 1
;; origin: found by difftest
;; transform: wasm-opt --all-features {in.wasm} -o {out.wasm}
;; Binaryen 121 sends this exception to the caller. It is delegated to a block inside the `try_table`, which
;; must catch it.
(module
  (tag $tag)
  (func (export "f") (result i32)
    block $caught
      try_table (catch $tag $caught)
        block $inside
          try
            throw $tag
          delegate $inside
        end
      end
    end
    i32.const 1))
(assert_return (invoke "f") (i32.const 1))
