// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --affine-loop-invariant-code-motion {in.mlir}
// MLIR 22: --affine-loop-invariant-code-motion moves a store out of a loop that makes no trip.
func.func @f(%old: i32, %new: i32) -> i32 {
  %m = memref.alloca() : memref<i32>
  affine.store %old, %m[] : memref<i32>
  affine.for %i = 0 to 0 { affine.store %new, %m[] : memref<i32> }
  %r = affine.load %m[] : memref<i32>
  return %r : i32
}
// run: @f(1, 2) == 1
