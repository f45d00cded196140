;; format: 1
;; origin: https://github.com/bytecodealliance/wasmtime/pull/14213
;; fails: wasmtime@48.0.0:fuel=on
;; fixed: wasmtime@49.0.0
;; With fuel metering, a table.grow that fails was charged for every element it asked for.
(module
  (table $t 1 16 funcref)
  (func (export "main") (param $more i32) (result i32)
    (i32.add (table.grow $t (ref.null func) (local.get $more)) (i32.const 10))))
(assert_return (invoke "main" (i32.const 2000000000)) (i32.const 9))
