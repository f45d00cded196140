;; format: 1
;; origin: found by difftest
;; fails: wasmer@7.0.1
;; fixed: not yet
;; cause: Cranelift reads an exnref global as 64 bits, where other exnrefs have 32.
;; Cranelift panics when an exnref global is copied to a local: the two have different widths.
(module
  (global exnref (ref.null exn))
  (func (export "f") (result i32) (local exnref)
    (ref.is_null (local.tee 0 (global.get 0)))))
(assert_return (invoke "f") (i32.const 1))
