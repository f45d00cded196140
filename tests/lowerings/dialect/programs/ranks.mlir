!rows = vector<2x3xi32>
!mask = vector<2x3xi1>
#product = {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (j, i)>],
            iterator_types = ["parallel", "parallel", "reduction"]}
memref.global "private" @numbers : memref<3x4xi32> = dense<[[0, 1, 2, 3], [10, 11, 12, 13], [20, 21, 22, 23]]>
func.func private @shapes(%v: !rows, %at: index) {
  %row = vector.extract %v[%at] : vector<3xi32> from !rows
  %put = vector.insert %row, %v[0] : vector<3xi32> into !rows
  %column = vector.extract_strided_slice %v {offsets = [0, 1], sizes = [2, 1], strides = [1, 1]} : !rows to vector<2x1xi32>
  %wide = vector.broadcast %column : vector<2x1xi32> to vector<2x2x3xi32>
  %pasted = vector.insert_strided_slice %put, %wide {offsets = [1, 0, 0], strides = [1, 1]} : !rows into vector<2x2x3xi32>
  %turned = vector.transpose %pasted, [2, 0, 1] : vector<2x2x3xi32> to vector<3x2x2xi32>
  %flat = vector.shape_cast %turned : vector<3x2x2xi32> to vector<2x6xi32>
  %even, %odd = vector.deinterleave %flat : vector<2x6xi32> -> !rows
  %mixed = vector.shuffle %even, %odd [3, 0, 0] : !rows, !rows
  vector.print %mixed : vector<3x3xi32>
  %woven = vector.interleave %odd, %v : !rows -> vector<2x6xi32>
  %pairs = vector.bitcast %woven : vector<2x6xi32> to vector<2x3xi64>
  vector.print %pairs : vector<2x3xi64>
  %one = vector.extract %v[1, %at] : i32 from !rows
  %point = vector.broadcast %one : i32 to vector<i32>
  vector.print %point : vector<i32>
  return
}
func.func private @reductions(%v: !rows, %mask: !mask) {
  %pair = arith.constant dense<[100, -5]> : vector<2xi32>
  %row = vector.multi_reduction <mul>, %v, %pair [1] : !rows to vector<2xi32>
  %some = vector.mask %mask { vector.multi_reduction <add>, %v, %row [1] : !rows to vector<2xi32> } : !mask -> vector<2xi32>
  %square = vector.outerproduct %some, %pair : vector<2xi32>, vector<2xi32>
  %narrow = arith.trunci %v : !rows to vector<2x3xi8>
  %other = arith.constant dense<[[1, -1, 2], [0, 3, 1]]> : vector<2x3xi8>
  %product = vector.contract #product %narrow, %other, %square : vector<2x3xi8>, vector<2x3xi8> into vector<2x2xi32>
  vector.print %product : vector<2x2xi32>
  %before, %last = vector.scan <add>, %v, %pair {inclusive = false, reduction_dim = 1} : !rows, vector<2xi32>
  vector.print %before : !rows
  %upto, %total = vector.scan <maxsi>, %v, %last {inclusive = true, reduction_dim = 1} : !rows, vector<2xi32>
  vector.print %upto : !rows
  %first = vector.constant_mask [1] : vector<2xi1>
  %least = vector.mask %first { vector.reduction <minsi>, %total : vector<2xi32> into i32 } : vector<2xi1> -> i32
  vector.print %least : i32
  return
}
func.func private @accesses(%v: !rows, %mask: !mask) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %pad = arith.constant -1 : i32
  %m = memref.get_global @numbers : memref<3x4xi32>
  %edge = vector.transfer_read %m[%c1, %c2], %pad, %mask {permutation_map = affine_map<(i, j) -> (j, 0, i)>, in_bounds = [false, true, false]}
      : memref<3x4xi32>, vector<3x2x2xi32>
  vector.print %edge : vector<3x2x2xi32>
  vector.transfer_write %v, %m[%c1, %c2] {permutation_map = affine_map<(i, j) -> (j, i)>} : !rows, memref<3x4xi32>
  vector.mask %mask { vector.transfer_write %v, %m[%c0, %c0] {in_bounds = [true, true]} : !rows, memref<3x4xi32> } : !mask
  %some = arith.constant dense<[true, false, true]> : vector<3xi1>
  %two = vector.constant_mask [2] : vector<3xi1>
  %others = arith.constant dense<[-7, -8, -9]> : vector<3xi32>
  %steps = arith.constant dense<[2, 99, -1]> : vector<3xi32>
  %a = vector.maskedload %m[%c2, %c2], %two, %others : memref<3x4xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  %b = vector.expandload %m[%c1, %c2], %some, %a : memref<3x4xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  %c = vector.gather %m[%c1, %c1][%steps], %some, %b : memref<3x4xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  vector.maskedstore %m[%c0, %c1], %some, %c : memref<3x4xi32>, vector<3xi1>, vector<3xi32>
  vector.compressstore %m[%c1, %c0], %some, %b : memref<3x4xi32>, vector<3xi1>, vector<3xi32>
  vector.scatter %m[%c2, %c1][%steps], %some, %others : memref<3x4xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32>
  %all = vector.transfer_read %m[%c0, %c0], %pad : memref<3x4xi32>, vector<3x4xi32>
  vector.print %all : vector<3x4xi32>
  return
}
func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %v = arith.constant dense<[[1, -2, 3], [4, 5, -6]]> : !rows
  %mask = vector.create_mask %c5, %c2 : !mask
  call @shapes(%v, %c1) : (!rows, index) -> ()
  call @reductions(%v, %mask) : (!rows, !mask) -> ()
  call @accesses(%v, %mask) : (!rows, !mask) -> ()
  return
}
// run: @main()
