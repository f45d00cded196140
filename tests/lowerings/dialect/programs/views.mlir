!any = memref<?x?xi32, strided<[?, ?], offset: ?>>
memref.global "private" @numbers : memref<3x4xi32> = dense<[[0, 1, 2, 3], [10, 11, 12, 13], [20, 21, 22, 23]]>
func.func private @show(%m: !any) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %m : !any -> memref<i32>, index, index, index, index, index
  vector.print %offset : index
  scf.for %i = %c0 to %sizes#0 step %c1 {
    scf.for %j = %c0 to %sizes#1 step %c1 {
      %x = memref.load %m[%i, %j] : !any
      vector.print %x : i32
    }
  }
  return
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %true = arith.constant true
  %m = memref.get_global @numbers : memref<3x4xi32>
  %corners = memref.subview %m[%c0, 3] [2, %c2] [2, -3] : memref<3x4xi32> to memref<2x?xi32, strided<[8, -3], offset: ?>>
  %turned = memref.transpose %corners (i, j) -> (j, i) : memref<2x?xi32, strided<[8, -3], offset: ?>> to memref<?x2xi32, strided<[-3, 8], offset: ?>>
  %a = memref.cast %turned : memref<?x2xi32, strided<[-3, 8], offset: ?>> to !any
  call @show(%a) : (!any) -> ()
  %row = memref.subview %m[1, 0] [1, 4] [1, 1] : memref<3x4xi32> to memref<4xi32, strided<[1], offset: 4>>
  %square = memref.expand_shape %row [[0, 1]] output_shape [2, 2] : memref<4xi32, strided<[1], offset: 4>> into memref<2x2xi32, strided<[2, 1], offset: 4>>
  memref.copy %a, %square : !any to memref<2x2xi32, strided<[2, 1], offset: 4>>
  %flat = memref.collapse_shape %m [[0, 1]] : memref<3x4xi32> into memref<12xi32>
  %windows = memref.reinterpret_cast %flat to offset: [%c2], sizes: [%c2, %c8], strides: [%c1, %c1] : memref<12xi32> to !any
  %unranked = memref.cast %windows : !any to memref<*xi32>
  %rank = memref.rank %unranked : memref<*xi32>
  %length = memref.dim %unranked, %c1 : memref<*xi32>
  vector.print %rank : index
  vector.print %length : index
  %b = memref.cast %unranked : memref<*xi32> to !any
  call @show(%b) : (!any) -> ()
  %bytes = memref.alloc() {alignment = 16} : memref<56xi8>
  %aligned = memref.assume_alignment %bytes, 16 : memref<56xi8>
  %words = memref.view %aligned[%c8][] : memref<56xi8> to memref<12xi32>
  memref.copy %flat, %words : memref<12xi32> to memref<12xi32>
  %shape = memref.alloca() : memref<2xi32>
  %two = arith.constant 2 : i32
  %six = arith.constant 6 : i32
  memref.store %two, %shape[%c0] : memref<2xi32>
  memref.store %six, %shape[%c1] : memref<2xi32>
  %reshaped = memref.reshape %words(%shape) : (memref<12xi32>, memref<2xi32>) -> memref<?x?xi32>
  %far = memref.memory_space_cast %reshaped : memref<?x?xi32> to memref<?x?xi32, 1>
  %near = memref.memory_space_cast %far : memref<?x?xi32, 1> to memref<?x?xi32>
  %c = memref.cast %near : memref<?x?xi32> to !any
  call @show(%c) : (!any) -> ()
  %short = memref.alloc() : memref<2xi32>
  memref.copy %shape, %short : memref<2xi32> to memref<2xi32>
  %long = memref.realloc %short(%c8) : memref<2xi32> to memref<?xi32>
  %kept = memref.load %long[%c1] : memref<?xi32>
  vector.print %kept : i32
  %owns = bufferization.dealloc (%bytes : memref<56xi8>) if (%true) retain (%aligned : memref<56xi8>)
  vector.print %owns : i1
  %address = memref.extract_aligned_pointer_as_index %long : memref<?xi32> -> index
  bufferization.dealloc (%long : memref<?xi32>) if (%true)
  return
}
// run: @main()
