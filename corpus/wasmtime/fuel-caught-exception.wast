;; format: 1
;; origin: found by difftest
;; fails: wasmtime@49.0.0:fuel=on
;; fixed: wasmtime@50.0.1
;; The fuel that a function used before it threw was forgotten when its caller caught the exception.
(module
  (tag $tag)
  (func $throw (drop (i32.add (i32.const 3) (i32.const 4))) (throw $tag))
  (func (export "f") (result i32)
    (block $caught (try_table (catch_all $caught) (call $throw)))
    (i32.const 7)))
(assert_return (invoke "f") (i32.const 7))
