// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --ownership-based-buffer-deallocation {in.mlir}
// MLIR 22: --ownership-based-buffer-deallocation adds operations to the region of vector.mask, which may hold
// only one.
func.func @f(%mask: vector<2xi1>, %m: memref<2xi8>, %v: vector<2xi8>, %i: index) {
  vector.mask %mask { vector.transfer_write %v, %m[%i] : vector<2xi8>, memref<2xi8> } : vector<2xi1>
  return
}
// run: @f(<1, 0>, [0, 0], <7, 8>, 0) == [7, 0]
