;; format: 1
;; origin: difftest 0.1.0, seed 1, case 6, on wabt 1.0.32
;; fails: cmd:run=wast2json --enable-tail-call {in.wast} -o {out.json} && spectest-interp --enable-tail-call {out.json}
;; `return_call` must call the function that it names. In a module that imports a function, wabt's interpreter
;; goes to another one, or crashes.
(module
  (func (import "spectest" "print"))
  (func (export "f") (result i32)
    return_call $one)
  (func $one (result i32)
    i32.const 1)
  (func $two (result i32)
    i32.const 2))
(assert_return (invoke "f") (i32.const 1))
