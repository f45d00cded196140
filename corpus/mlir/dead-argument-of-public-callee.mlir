// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --remove-dead-values {in.mlir}
// MLIR 22: --remove-dead-values erases the operand of a call whose public callee ignores it, and leaves the
// call with a null operand.
func.func @ignore(%x: i8) {
  return
}
func.func @f() {
  %zero = arith.constant 0 : i8
  call @ignore(%zero) : (i8) -> ()
  return
}
// run: @f()
