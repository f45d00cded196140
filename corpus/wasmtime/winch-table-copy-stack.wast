;; format: 1
;; origin: found by difftest
;; fails: wasmtime@51.0.0:backend=winch
;; fixed: not yet
;; cause: Winch crashes on a bulk table operator while other values wait on the operand stack.
;; Winch crashes on table.copy while other values wait on the operand stack.
(module
  (table $table0 1 funcref)
  (func $f0 (export "f") (result i32)
    (local f64)
    local.get 0
    i32.const 0
    i32.const 0
    i32.const 0
    table.copy
    i32.const 0
    return))
(assert_return (invoke "f") (i32.const 0))
