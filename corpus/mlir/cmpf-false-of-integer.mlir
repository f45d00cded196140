// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --canonicalize {in.mlir}
// MLIR 22: --canonicalize crashes on the predicate `false` between a converted integer and a constant.
func.func @f(%a: i8) -> i1 {
  %real = arith.sitofp %a : i8 to f32
  %zero = arith.constant 0.0 : f32
  %never = arith.cmpf false, %real, %zero : f32
  return %never : i1
}
// run: @f(1) == 0
