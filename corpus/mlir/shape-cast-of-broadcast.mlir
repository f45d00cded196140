// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --canonicalize {in.mlir}
// MLIR 22: --canonicalize turns a shape_cast of a broadcast into one broadcast, which repeats the lanes in another order.
func.func @f(%v: vector<2x1xi32>) -> vector<2x4xi32> {
  %b = vector.broadcast %v : vector<2x1xi32> to vector<2x2x2xi32>
  %r = vector.shape_cast %b : vector<2x2x2xi32> to vector<2x4xi32>
  return %r : vector<2x4xi32>
}
// run: @f(<1, 2>) == <1, 1, 2, 2, 1, 1, 2, 2>
