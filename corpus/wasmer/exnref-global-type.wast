;; format: 1
;; origin: found by difftest
;; fails: wasmer@7.0.1:verify=on
;; fixed: not yet
;; cause: Cranelift reads an exnref global as 64 bits, where other exnrefs have 32.
;; An exnref global is read as 64 bits where throw_ref takes 32, which Cranelift's verifier refuses.
(module
  (global exnref (ref.null exn))
  (func
    (throw_ref (global.get 0))))
