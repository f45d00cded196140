;; format: 1
;; origin: https://github.com/bytecodealliance/wasmtime/security/advisories/GHSA-xm67-587q-r2vw
;; fails: wasmtime@6.0.0
;; fixed: wasmtime@7.0.0
;; Both shuffle inputs are one value and the mask names lane 16 (lane 0 of the second).
(module
  (func $f (param $v v128) (result v128)
    (i8x16.shuffle 16 3 20 1 31 7 9 2 17 5 5 30 0 8 19 4 (local.get $v) (local.get $v)))
  (func (export "main") (result i64)
    (i64x2.extract_lane 0 (call $f (v128.const i8x16 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16)))))
(assert_return (invoke "main") (i64.const 218996396727272449))
