;; format: 1
;; origin: found by difftest
;; transform: wasm-opt -O3 {in.wasm} -o {out.wasm}
;; Binaryen 121 folds this to its operand, a signalling NaN. The specification wants an arithmetic NaN.
(module
  (func $f0 (export "f") (result f32)
    f32.const nan:0x1
    f32.ceil))
(assert_return (invoke "f") (f32.const nan:arithmetic))
