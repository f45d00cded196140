;; format: 1
;; origin: found by difftest
;; transform: wasm-opt --all-features -O3 {in.wasm} -o {out.wasm}
;; Binaryen 121 fails an assertion in StackIROptimizer::local2Stack on this valid module, whose
;; `try` ends in `delegate`.
(module
  (tag $tag0 (param i32 i32))
  (func $f0 (export "f") (result i32)
    i32.const 0
    i32.const 0
    call $f1
    return)
  (func $f1 (param i32 i32) (result i32 i32 i32)
    block $l1 (result i32)
      try (result i32)
        local.get 0
        if
          i32.const 0
          i32.const 0
          throw $tag0
        end
        i32.const 0
      delegate $l1
    end
    i32.const 0
    call $f1))
