(module
  (func (export "a") (param i32 i32) (result i32) (i32.shr_s (local.get 0) (local.get 1)))
  (func (export "b") (param i32) (result i32) (i32.shr_s (i32.add (local.get 0) (i32.const 5)) (i32.const 3)))
  (func (export "c") (param i64) (result i64) (i64.popcnt (local.get 0)))
  (func (export "d") (param i64 i64) (result i64) (i64.rotr (local.get 0) (local.get 1))))
