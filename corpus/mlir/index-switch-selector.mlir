// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --convert-scf-to-cf {in.mlir}
// MLIR 22: --convert-scf-to-cf cuts the selector of scf.index_switch to 32 bits.
func.func @f(%i: index) -> i1 {
  %r = scf.index_switch %i -> i1
  case 0 { %t = arith.constant true  scf.yield %t : i1 }
  default { %f = arith.constant false  scf.yield %f : i1 }
  return %r : i1
}
// run: @f(0x100000000) == 0
