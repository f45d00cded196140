#rows = affine_map<(i, j) -> (i)>
#both = affine_map<(i, j) -> (i, j)>
!view = memref<?xi32, strided<[?], offset: ?>>

func.func @multiply(%a: tensor<?x?xf32>, %b: tensor<?x2xf32>, %c: tensor<?x2xf32>) -> tensor<?x2xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x2xf32>) outs(%c : tensor<?x2xf32>) -> tensor<?x2xf32>
  return %r : tensor<?x2xf32>
}
// run: @multiply([[1, 2, 3]], [[1, 0], [0, 1], [1, 1]], [[0.5, 0]]) == [[4.5, 5]]
// run: @multiply([]:2x0, []:0x2, [7]:2x2) == [[7, 7], [7, 7]]

// The greatest of each row, and where it first stands.
func.func @greatest(%t: tensor<2x3xi8>) -> (tensor<2xi8>, tensor<2xindex>) {
  %least = arith.constant dense<-128> : tensor<2xi8>
  %zero = arith.constant dense<0> : tensor<2xindex>
  %r:2 = linalg.generic {indexing_maps = [#both, #rows, #rows], iterator_types = ["parallel", "reduction"]}
      ins(%t : tensor<2x3xi8>) outs(%least, %zero : tensor<2xi8>, tensor<2xindex>) {
  ^bb0(%x: i8, %best: i8, %where: index):
    %j = linalg.index 1 : index
    %wins = arith.cmpi sgt, %x, %best : i8
    %value = arith.select %wins, %x, %best : i8
    %place = arith.select %wins, %j, %where : index
    linalg.yield %value, %place : i8, index
  } -> (tensor<2xi8>, tensor<2xindex>)
  return %r#0, %r#1 : tensor<2xi8>, tensor<2xindex>
}
// run: @greatest([[1, 5, 5], [-1, -2, -3]]) == [5, -1], [1, 0]

func.func @rearrange(%t: tensor<2x3xi32>) -> (tensor<2x2x2xi32>, tensor<3x2xi32>, tensor<i32>) {
  %nine = arith.constant 9 : i32
  %tall = tensor.empty() : tensor<3x2xi32>
  %turned = linalg.transpose ins(%t : tensor<2x3xi32>) outs(%tall : tensor<3x2xi32>) permutation = [1, 0]
  %room = tensor.empty() : tensor<2x2x2xi32>
  %packed = linalg.pack %turned padding_value(%nine : i32) outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [2] into %room : tensor<3x2xi32> -> tensor<2x2x2xi32>
  %back = linalg.unpack %packed outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [2] into %tall : tensor<2x2x2xi32> -> tensor<3x2xi32>
  %zero = arith.constant dense<0> : tensor<i32>
  %sum = linalg.reduce { arith.addi } ins(%back : tensor<3x2xi32>) outs(%zero : tensor<i32>) dimensions = [0, 1]
  %sums = linalg.broadcast ins(%sum : tensor<i32>) outs(%tall : tensor<3x2xi32>) dimensions = [0, 1]
  %rest = linalg.map { arith.subi } ins(%sums, %back : tensor<3x2xi32>, tensor<3x2xi32>) outs(%tall : tensor<3x2xi32>)
  return %packed, %rest, %sum : tensor<2x2x2xi32>, tensor<3x2xi32>, tensor<i32>
}
// run: @rearrange([[1, 2, 3], [4, 5, 6]]) == [[[1, 2], [3, 9]], [[4, 5], [6, 9]]], [[20, 17], [19, 16], [18, 15]], 21

func.func @add_to(%x: !view, %y: !view, %n: i32) -> i32 {
  linalg.add ins(%x, %y : !view, !view) outs(%y : !view)
  return %n : i32
}
// run: @add_to([1, 2], [10, 20], 3) == 3, [1, 2], [11, 22]
// run: @add_to([1, 2] at &a, [1, 2] at &a, 0) == 0, [2, 4], [2, 4]
// run: @add_to([1, 2] at &a by [2], [10, 20] at &a+3 by [-2], 0) == 0, [1, 2], [11, 22]

func.func @smooth(%x: memref<5xi16>, %weights: memref<2xi8>, %y: memref<4xi32>) {
  linalg.conv_1d ins(%x, %weights : memref<5xi16>, memref<2xi8>) outs(%y : memref<4xi32>)
  return
}
// run: @smooth([1, 2, 4, 8, 16] at &a+3, [-1, 1], [0]:4) == [1, 2, 4, 8, 16], [-1, 1], [1, 2, 4, 8]
