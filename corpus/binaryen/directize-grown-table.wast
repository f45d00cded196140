;; format: 1
;; origin: https://github.com/WebAssembly/binaryen/pull/8671
;; transform: wasm-opt -all --directize {in.wasm} -o {out.wasm}
;; In Binaryen 121, a call to a slot that table.grow adds is taken to be out of bounds.
(module
  (type $op (func (param i32) (result i32)))
  (table $ops 2 8 funcref)
  (elem declare func $triple)
  (func $triple (type $op) (i32.mul (local.get 0) (i32.const 3)))
  (func (export "main") (param $x i32) (result i32)
    (drop (table.grow $ops (ref.func $triple) (i32.const 3)))
    (call_indirect $ops (type $op) (local.get $x) (i32.const 4))))
(assert_return (invoke "main" (i32.const 17)) (i32.const 51))
