;; format: 1
;; origin: found by difftest
;; fails: wasmtime@49.0.0:fuel=on
;; fixed: wasmtime@50.0.1
;; The fuel that a function used was forgotten if call_ref had called it.
(module
  (type $get (func (result i32)))
  (elem declare func $seven)
  (func $seven (type $get) (i32.add (i32.const 3) (i32.const 4)))
  (func (export "f") (result i32) (call_ref $get (ref.func $seven))))
(assert_return (invoke "f") (i32.const 7))
