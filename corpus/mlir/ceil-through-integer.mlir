// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --math-expand-ops {in.mlir}
// MLIR 22 expands math.ceil through a conversion to i64, which is poison for a large or infinite number.
func.func @f(%x: f64) -> f64 {
  %r = math.ceil %x : f64
  return %r : f64
}
// run: @f(1.0e30) == 1.0e30
