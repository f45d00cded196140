// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --canonicalize {in.mlir}
// MLIR 22: --canonicalize merges two truncations and keeps the second one's nsw, which does not hold of the
// bits that the first one dropped. The result becomes poison.
func.func @f(%a: i32) -> i8 {
  %half = arith.trunci %a : i32 to i16
  %byte = arith.trunci %half overflow<nsw> : i16 to i8
  return %byte : i8
}
// run: @f(0x10001) == 1
