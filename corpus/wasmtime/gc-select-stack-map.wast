;; format: 1
;; origin: https://github.com/bytecodealliance/wasmtime/pull/12862
;; fails: wasmtime@43.0.0:heap=small
;; fixed: wasmtime@44.0.0
;; The result of a reference-typed select was left out of stack maps, so it was collected during a call.
(module
  (type $box (struct (field (mut i32))))
  (global $c (mut i32) (i32.const 1))
  (global $rounds (mut i32) (i32.const 200000))
  (func $make (param i32) (result (ref $box)) (struct.new $box (local.get 0)))
  (func $churn (local $i i32)
    (loop $again
      (drop (struct.new $box (i32.const 7)))
      (br_if $again (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (global.get $rounds)))))
  (func (export "main") (result i32)
    (select (result (ref $box)) (call $make (i32.const 111)) (call $make (i32.const 222)) (global.get $c))
    (call $churn)
    (struct.get $box 0)))
(assert_return (invoke "main") (i32.const 111))
