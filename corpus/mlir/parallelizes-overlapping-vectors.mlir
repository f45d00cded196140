// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --affine-parallelize {in.mlir}
// MLIR 22: --affine-parallelize looks only at where a vector access starts, and makes a loop with a race.
func.func @f(%v: vector<2xi32>) -> i32 {
  %m = memref.alloca() : memref<3xi32>
  affine.for %i = 0 to 2 { affine.vector_store %v, %m[%i] : memref<3xi32>, vector<2xi32> }
  %r = affine.load %m[1] : memref<3xi32>
  return %r : i32
}
// run: @f(<1, 2>) == 1
