// format: 1
// origin: found by comparing xDSL with an independent interpreter
// fails: xdsl@0.70.0:passes=none
// fixed: xdsl@0.75.0
// The interpreter does f32 arithmetic in double precision.
func.func @f(%a: f32, %b: f32) -> f32 {
  %s = arith.addf %a, %b : f32
  %d = arith.subf %s, %a : f32
  func.return %d : f32
}
// run: @f(16777216.0, 1.0) == 0.0
