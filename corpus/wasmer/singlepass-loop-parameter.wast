;; format: 1
;; origin: found by difftest
;; fails: wasmer@7.0.1:backend=singlepass
;; fixed: not yet
;; Singlepass loses the value that a conditional branch passes to its loop.
(module
  (func (export "f") (result i32) (local $turns i32) (local $passed i32)
    (i32.const 0)
    (loop $again (param i32)
      (local.set $passed)
      (i32.const 1)
      (local.set $turns (i32.add (local.get $turns) (i32.const 1)))
      (br_if $again (i32.ne (local.get $turns) (i32.const 4)))
      (drop))
    (local.get $passed)))
(assert_return (invoke "f") (i32.const 1))
