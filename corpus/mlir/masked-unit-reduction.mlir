// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --canonicalize {in.mlir}
// MLIR 22: --canonicalize gives the lane that is masked off, and not the accumulator, for a multi_reduction of one lane.
func.func @f(%v: vector<1xi32>, %start: i32, %is_on: i1) -> i32 {
  %mask = vector.broadcast %is_on : i1 to vector<1xi1>
  %r = vector.mask %mask { vector.multi_reduction <add>, %v, %start [0] : vector<1xi32> to i32 } : vector<1xi1> -> i32
  return %r : i32
}
// run: @f(<5>, 1, 0) == 1
