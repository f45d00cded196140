// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --ownership-based-buffer-deallocation {in.mlir}
// MLIR 22: --ownership-based-buffer-deallocation adds operations to the region of vector.mask, which may hold
// only one.
func.func @f(%mask: vector<1xi1>, %m: memref<1xi8>, %v: vector<1xi8>, %i: index) {
  vector.mask %mask { vector.transfer_write %v, %m[%i] : vector<1xi8>, memref<1xi8> } : vector<1xi1>
  return
}
// run: @f(<1>, [0], <7>, 0) == [7]
