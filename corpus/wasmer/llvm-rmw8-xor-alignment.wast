;; format: 1
;; origin: found by difftest
;; fails: wasmer@7.0.1:backend=llvm
;; fixed: not yet
;; The LLVM back end takes a one-byte atomic xor at an odd address for misaligned.
(module
  (memory 1)
  (func (export "f") (result i32)
    (i32.atomic.rmw8.xor_u (i32.const 1) (i32.const 0))))
(assert_return (invoke "f") (i32.const 0))
