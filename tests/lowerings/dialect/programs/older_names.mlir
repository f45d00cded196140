// As MLIR 19 names them.
func.func @repack(%x: i32, %i: index) -> (i32, i32) {
  %t = arith.constant dense<[1, 2, 3, 4, 5]> : tensor<5xi32>
  %room = tensor.empty() : tensor<3x2xi32>
  %packed = tensor.pack %t padding_value(%x : i32) inner_dims_pos = [0] inner_tiles = [2] into %room : tensor<5xi32> -> tensor<3x2xi32>
  %whole = tensor.empty() : tensor<6xi32>
  %unpacked = tensor.unpack %packed inner_dims_pos = [0] inner_tiles = [2] into %whole : tensor<3x2xi32> -> tensor<6xi32>
  %floats = tensor.bitcast %unpacked : tensor<6xi32> to tensor<6xf32>
  %same = tensor.bitcast %floats : tensor<6xf32> to tensor<6xi32>
  %m = bufferization.to_memref %unpacked : memref<6xi32>
  %a = memref.load %m[%i] : memref<6xi32>
  %b = tensor.extract %same[%i] : tensor<6xi32>
  return %a, %b : i32, i32
}
// run: @repack(9, 5) == 9, 9
// run: @repack(9, 2) == 3, 3
