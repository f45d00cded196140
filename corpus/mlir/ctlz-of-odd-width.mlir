// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --math-expand-ops {in.mlir}
// MLIR 22: --math-expand-ops counts leading zeros by halving the width, which is wrong unless that is a power
// of two.
func.func @f(%x: i7) -> i7 {
  %r = math.ctlz %x : i7
  return %r : i7
}
// run: @f(1) == 6
