// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --remove-dead-values {in.mlir}
// MLIR 22: --remove-dead-values crashes on an unused result of an scf.execute_region that has several blocks.
func.func @f(%x: i8, %y: i8) -> i8 {
  %unused, %r = scf.execute_region -> (i8, i8) {
    cf.br ^next(%y : i8)
  ^next(%z: i8):
    scf.yield %z, %x : i8, i8
  }
  return %r : i8
}
// run: @f(1, 2) == 1
