;; format: 1
;; origin: https://github.com/bytecodealliance/wasmtime/pull/10221
;; fails: wasmtime@30.0.0
;; fixed: wasmtime@31.0.0
;; "Null or i31" was tested with a single mask, so a non-zero i31 went through the object barrier.
(module
  (type $cell (struct (field anyref)))
  (global $n (mut i32) (i32.const 123456789))
  (func (export "main") (result i32)
    (i31.get_u (ref.cast (ref i31) (struct.get $cell 0 (struct.new $cell (ref.i31 (global.get $n))))))))
(assert_return (invoke "main") (i32.const 123456789))
