// format: 1
// origin: found by difftest
// transform: mlir-opt-22 {in.mlir}
// MLIR 22 prints an f128 as a long decimal, but reads a decimal through a double. So its own output is
// another program to it: `mlir-opt | mlir-opt` makes this constant 1.0.
func.func @f() -> f128 {
  %c = arith.constant 0x3FFF0000000000000000000000000001 : f128
  return %c : f128
}
// run: @f() == 0x3FFF0000000000000000000000000001
