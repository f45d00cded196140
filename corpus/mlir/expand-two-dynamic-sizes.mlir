// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --expand-strided-metadata {in.mlir}
// MLIR 22: --expand-strided-metadata crashes on a dimension that is expanded into two dynamic ones.
func.func @f(%m: memref<?xi32>, %n: index) -> memref<?x?xi32> {
  %r = memref.expand_shape %m [[0, 1]] output_shape [%n, %n] : memref<?xi32> into memref<?x?xi32>
  return %r : memref<?x?xi32>
}
// run: @f([1, 2, 3, 4], 2) == [[1, 2], [3, 4]], [1, 2, 3, 4]
