// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --arith-expand {in.mlir}
// MLIR 22: --arith-expand adds 2^64 - 1 where it means -1, on i128.
func.func @f(%a: i128, %b: i128) -> i128 {
  %q = arith.floordivsi %a, %b : i128
  return %q : i128
}
// run: @f(-1, 2) == -1
