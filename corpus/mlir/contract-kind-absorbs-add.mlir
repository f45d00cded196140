// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --canonicalize {in.mlir}
// MLIR 22: --canonicalize makes an addition the accumulator of a vector.contract, though that combines by xor.
func.func @f(%v: vector<1xi32>, %x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %c = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
                        iterator_types = ["reduction"], kind = #vector.kind<xor>} %v, %v, %zero : vector<1xi32>, vector<1xi32> into i32
  %r = arith.addi %c, %x : i32
  return %r : i32
}
// run: @f(<1>, 1) == 2
