;; format: 1
;; origin: found by difftest
;; fails: wasmtime@51.0.0:backend=pulley
;; fixed: not yet
;; Cranelift turns two shifts of a splat into a rotation of one byte, for which Pulley has no lowering.
(module
  (func $f0 (export "f") (param i32) (result v128)
    (local v128)
    local.get 0
    i8x16.splat
    local.tee 1
    i32.const 7
    i8x16.shl
    local.get 1
    i32.const 1
    i8x16.shr_u
    v128.or))
(assert_return (invoke "f" (i32.const 3)) (v128.const i32x4 0x81818181 0x81818181 0x81818181 0x81818181))
