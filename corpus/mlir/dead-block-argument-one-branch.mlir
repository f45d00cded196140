// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --remove-dead-values {in.mlir}
// MLIR 22: --remove-dead-values drops a block's argument, and leaves a branch that still passes it.
func.func @f(%x: i8, %y: i8) -> i8 {
  %never = arith.constant false
  cf.cond_br %never, ^other, ^join(%y : i8)
^other:
  cf.br ^join(%x : i8)
^join(%r: i8):
  return %r : i8
}
// run: @f(1, 2) == 2
