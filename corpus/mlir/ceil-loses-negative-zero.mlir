// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --math-expand-ops {in.mlir}
// MLIR 22: --math-expand-ops ends math.ceil by adding +0, so a result of -0 loses its sign.
func.func @f(%x: f64) -> f64 {
  %r = math.ceil %x : f64
  return %r : f64
}
// run: @f(-0.25) == -0.0
