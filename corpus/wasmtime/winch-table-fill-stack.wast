;; format: 1
;; origin: found by difftest
;; fails: wasmtime@51.0.0:backend=winch
;; fixed: not yet
;; cause: Winch crashes on a bulk table operator while other values wait on the operand stack.
;; Winch crashes on table.fill while several computed values wait on the operand stack.
(module
  (table $table0 1 funcref)
  (func $f0 (param i32 i32) (result i64 i32)
    i64.const 0
    i32.const 0)
  (func $f1 (export "f") (result i64)
    block (result i32)
      i32.const 0
    end
    i32.const 0
    i32.const 0
    i32.add
    i32.const 0
    i32.clz
    i64.const 0
    i64.const 0
    i64.gt_u
    i32.const 0
    i32.const 0
    i32.ne
    i32.const 0
    ref.func $f0
    i32.const 0
    table.fill $table0
    call $f0
    drop
    return)
  (elem $e0 declare func $f0))
(assert_return (invoke "f") (i64.const 0))
