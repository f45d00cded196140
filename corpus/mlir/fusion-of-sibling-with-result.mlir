// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --affine-loop-fusion {in.mlir}
// MLIR 22: --affine-loop-fusion crashes as it fuses a sibling loop whose result is used.
func.func @f(%m: memref<3x2xi8>, %x: i8) -> i8 {
  affine.for %i = 1 to 2 { %unused = affine.load %m[%i, 0] : memref<3x2xi8> }
  %r = affine.for %i = 0 to 3 iter_args(%last = %x) -> i8 {
    %v = affine.load %m[%i, 0] : memref<3x2xi8>
    affine.yield %v : i8
  }
  return %r : i8
}
// run: @f([7]:3x2, 0) == 7, [7]:3x2
