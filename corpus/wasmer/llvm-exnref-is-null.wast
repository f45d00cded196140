;; format: 1
;; origin: found by difftest
;; fails: wasmer@7.0.1:backend=llvm
;; fixed: not yet
;; The LLVM back end panics on ref.is_null of an exnref.
(module
  (func (export "f") (result i32)
    (ref.is_null (ref.null exn))))
(assert_return (invoke "f") (i32.const 1))
