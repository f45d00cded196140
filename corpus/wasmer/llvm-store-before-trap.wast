;; format: 1
;; origin: found by difftest
;; fails: wasmer@7.0.1:backend=llvm
;; fixed: not yet
;; The LLVM back end drops a global.set that a later one overwrites, though a load between them traps.
(module
  (memory 1)
  (global $g (export "g") (mut i64) (i64.const 0))
  (func (export "f") (result v128)
    (global.set $g (i64.const 1))
    (v128.load64_lane offset=0xfffffff8 0 (i32.const 0) (v128.const i64x2 0 0))
    (global.set $g (i64.const 0))))
(assert_trap (invoke "f") "out of bounds memory access")
