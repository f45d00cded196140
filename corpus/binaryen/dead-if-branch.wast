;; format: 1
;; origin: found by difftest
;; transform: wasm-opt --all-features {in.wasm} -o {out.wasm}
;; Binaryen 121 makes an invalid function when it reads a dead `if` that is left by a branch, after a value
;; that a `br` drops.
(module
  (func (export "f") (result i32)
    block $out
      i32.const 0
      br $out
      if $dead
      else
        br $dead
      end
    end
    i32.const 1))
(assert_return (invoke "f") (i32.const 1))
