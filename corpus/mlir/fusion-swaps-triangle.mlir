// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --affine-loop-fusion {in.mlir}
// MLIR 22: --affine-loop-fusion first sinks a sequential loop, even into a loop whose bound is its counter.
func.func @f(%x: i8, %m: memref<3xi8>) {
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to affine_map<(d0) -> (d0)>(%i) { affine.store %x, %m[%j] : memref<3xi8> }
  }
  affine.for %i = 0 to 0 {}
  return
}
// run: @f(1, [0, 0, 0]) == [1, 1, 0]
