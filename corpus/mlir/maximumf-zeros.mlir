// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --arith-expand {in.mlir}
// MLIR 22: --arith-expand makes the maximum of +0 and -0 negative.
func.func @f(%a: f64, %b: f64) -> f64 {
  %m = arith.maximumf %a, %b : f64
  return %m : f64
}
// run: @f(0.0, -0.0) == 0.0
