func.func private @show(%t: tensor<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = tensor.dim %t, %c0 : tensor<?x?xi32>
  %columns = tensor.dim %t, %c1 : tensor<?x?xi32>
  vector.print %rows : index
  scf.for %i = %c0 to %rows step %c1 {
    scf.for %j = %c0 to %columns step %c1 {
      %x = tensor.extract %t[%i, %j] : tensor<?x?xi32>
      vector.print %x : i32
    }
  }
  return
}
func.func private @counting(%rows: index, %columns: index) -> tensor<?x?xi32> {
  %t = tensor.generate %rows, %columns {
  ^bb0(%i: index, %j: index):
    %ten = arith.constant 10 : index
    %tens = arith.muli %i, %ten : index
    %sum = arith.addi %tens, %j : index
    %x = arith.index_cast %sum : index to i32
    tensor.yield %x : i32
  } : tensor<?x?xi32>
  return %t : tensor<?x?xi32>
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %seven = arith.constant 7 : i32
  %t = call @counting(%c3, %c4) : (index, index) -> tensor<?x?xi32>
  %part = tensor.extract_slice %t[%c1, 0] [%c2, %c2] [1, 3] : tensor<?x?xi32> to tensor<?x?xi32>
  %moved = tensor.insert_slice %part into %t[0, %c1] [%c2, %c2] [2, 1] : tensor<?x?xi32> into tensor<?x?xi32>
  %column = tensor.extract_slice %t[0, 2] [3, 1] [1, 1] : tensor<?x?xi32> to tensor<3xi32>
  %row = tensor.insert_slice %column into %moved[1, 1] [1, 3] [1, 1] : tensor<3xi32> into tensor<?x?xi32>
  %one = tensor.insert %seven into %row[%c2, %c0] : tensor<?x?xi32>
  call @show(%one) : (tensor<?x?xi32>) -> ()
  call @show(%t) : (tensor<?x?xi32>) -> ()
  %padded = tensor.pad %part low[1, %c0] high[0, %c2] {
  ^bb0(%i: index, %j: index):
    %x = arith.index_cast %j : index to i32
    tensor.yield %x : i32
  } : tensor<?x?xi32> to tensor<?x?xi32>
  %sevens = tensor.splat %seven[%c3, %c1] : tensor<?x?xi32>
  %joined = tensor.concat dim(1) %padded, %sevens, %t : (tensor<?x?xi32>, tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  call @show(%joined) : (tensor<?x?xi32>) -> ()
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xi32> into tensor<?xi32>
  %tall = tensor.expand_shape %flat [[0, 1]] output_shape [%c4, 3] : tensor<?xi32> into tensor<?x3xi32>
  %shape = tensor.from_elements %c3, %c4 : tensor<2xindex>
  %wide = tensor.reshape %tall(%shape) : (tensor<?x3xi32>, tensor<2xindex>) -> tensor<?x?xi32>
  %less = arith.cmpi slt, %one, %wide : tensor<?x?xi32>
  %least = arith.select %less, %one, %wide : tensor<?x?xi1>, tensor<?x?xi32>
  %low, %high = arith.mului_extended %least, %t : tensor<?x?xi32>
  call @show(%low) : (tensor<?x?xi32>) -> ()
  %floats = arith.constant dense<[[1.0, -2.0]]> : tensor<1x2xf32>
  %sizes = math.absf %floats : tensor<1x2xf32>
  %bits = arith.bitcast %sizes : tensor<1x2xf32> to tensor<1x2xi32>
  %any = tensor.cast %bits : tensor<1x2xi32> to tensor<*xi32>
  %rank = tensor.rank %any : tensor<*xi32>
  vector.print %rank : index
  %again = tensor.cast %any : tensor<*xi32> to tensor<?x?xi32>
  call @show(%again) : (tensor<?x?xi32>) -> ()
  %blank = tensor.empty(%c3) : tensor<?x4xi32>
  %room = tensor.cast %blank : tensor<?x4xi32> to tensor<?x?xi32>
  %copy = bufferization.alloc_tensor() copy(%least) : tensor<?x?xi32>
  %placed = bufferization.materialize_in_destination %copy in %room : (tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  %buffer = bufferization.to_buffer %placed read_only : tensor<?x?xi32> to memref<?x?xi32, strided<[?, ?], offset: ?>>
  %back = bufferization.to_tensor %buffer restrict : memref<?x?xi32, strided<[?, ?], offset: ?>> to tensor<?x?xi32>
  call @show(%back) : (tensor<?x?xi32>) -> ()
  return
}
// run: @main()
