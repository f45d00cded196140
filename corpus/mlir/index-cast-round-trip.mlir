// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --canonicalize {in.mlir}
// MLIR 22: --canonicalize drops a cast from index and back, though the first one truncates.
func.func @f(%i: index) -> index {
  %narrow = arith.index_cast %i : index to i8
  %back = arith.index_cast %narrow : i8 to index
  return %back : index
}
// run: @f(256) == 0
