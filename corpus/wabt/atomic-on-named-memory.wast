;; format: 1
;; origin: difftest 0.1.0, seed 1, case 172, on wabt 1.0.32
;; fails: cmd:run=wast2json --enable-threads --enable-multi-memory {in.wast} -o {out.json} && spectest-interp --enable-threads --enable-multi-memory {out.json}
;; A memory's identifier is valid wherever its index is. wast2json fails an assertion on one in an atomic access.
(module
  (memory $m0 1)
  (memory $m1 1)
  (func (export "f") (result i32)
    i32.const 0
    i32.atomic.load $m0))
(assert_return (invoke "f") (i32.const 0))
