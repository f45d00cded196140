;; format: 1
;; origin: difftest 0.1.0, seed 1, case 0
;; transform: sed s/i32.shr_s/i32.shr_u/ {in.wat}
;; the transform gives a wrong result.
(module
  (func $f0 (export "b") (result i32)
    i32.const -1
    i32.const 1
    i32.shr_s))
(assert_return (invoke "b") (i32.const -1))
