;; format: 1
;; origin: found by difftest
;; transform: wasm-opt --all-features -O3 {in.wasm} -o {out.wasm}
;; Binaryen 121 aborts with "not implemented" when it folds this operator on constants. For operands of 0,
;; relaxed SIMD allows only the result 0.
(module
  (func (export "f") (result v128)
    v128.const i32x4 0 0 0 0
    v128.const i32x4 0 0 0 0
    v128.const i32x4 0 0 0 0
    i32x4.relaxed_dot_i8x16_i7x16_add_s))
(assert_return (invoke "f") (v128.const i32x4 0 0 0 0))
