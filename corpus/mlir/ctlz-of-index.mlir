// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --math-expand-ops {in.mlir}
// MLIR 22: --math-expand-ops crashes as it asks for the width of the index type in math.ctlz.
func.func @f(%x: index) -> index {
  %r = math.ctlz %x : index
  return %r : index
}
// run: @f(1) == 63
