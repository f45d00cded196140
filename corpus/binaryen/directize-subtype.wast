;; format: 1
;; origin: found by difftest
;; transform: wasm-opt --all-features -O3 {in.wasm} -o {out.wasm}
;; Binaryen 121 turns this call into a trap. call_indirect takes a function of any subtype of the type that it names.
(module
  (type $super (sub (func (result i32))))
  (type $sub (sub final $super (func (result i32))))
  (table 1 funcref)
  (elem (i32.const 0) func $callee)
  (func $callee (type $sub) (i32.const 7))
  (func (export "f") (result i32)
    (call_indirect (type $super) (i32.const 0))))
(assert_return (invoke "f") (i32.const 7))
