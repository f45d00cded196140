// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --affine-data-copy-generate=generate-dma=false {in.mlir}
// MLIR 22: --affine-data-copy-generate cannot redirect a memref.load, so it redirects nothing, and still copies the old contents back.
memref.global "private" @g : memref<1xi32> = dense<7>
func.func private @set(%m: memref<1xi32>, %at: index, %x: i32) {
  %a = affine.load %m[0] : memref<1xi32>
  %b = memref.load %m[%at] : memref<1xi32>
  affine.store %x, %m[0] : memref<1xi32>
  return
}
func.func @f(%at: index, %x: i32) -> i32 {
  %m = memref.get_global @g : memref<1xi32>
  call @set(%m, %at, %x) : (memref<1xi32>, index, i32) -> ()
  %r = memref.load %m[%at] : memref<1xi32>
  return %r : i32
}
// run: @f(0, 1) == 1
