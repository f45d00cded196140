// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --affine-loop-tile {in.mlir}
// MLIR 22: --affine-loop-tile reorders a load and a store of one element, whose subscripts have floordiv and mod.
memref.global "private" @g : memref<3x6xi32> = dense<0>
func.func @f(%shift: index, %x: i32) -> i32 {
  %m = memref.get_global @g : memref<3x6xi32>
  affine.store %x, %m[0, 0] : memref<3x6xi32>
  affine.for %i = 0 to 6 {
    affine.for %j = 0 to 3 {
      %v = affine.load %m[0, (%i + symbol(%shift)) floordiv 2] : memref<3x6xi32>
      affine.store %v, %m[%i mod 3, 4 - %j] : memref<3x6xi32>
    }
  }
  %r = affine.load %m[1, 4] : memref<3x6xi32>
  return %r : i32
}
// run: @f(0, 1) == 0
