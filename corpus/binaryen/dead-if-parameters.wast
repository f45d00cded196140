;; format: 1
;; origin: found by difftest
;; transform: wasm-opt --all-features {in.wasm} -o {out.wasm}
;; Binaryen 121 turns this return into a trap, when it reads the dead `if` with parameters that follows it.
(module
  (func (export "f") (result i32 i32)
    i32.const 1
    i32.const 2
    return
    if (param i32 i32) (result i32 i32)
    end))
(assert_return (invoke "f") (i32.const 1) (i32.const 2))
