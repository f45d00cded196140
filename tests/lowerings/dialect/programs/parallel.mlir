func.func @sums(%n: index) -> (index, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %half = arith.constant 0.5 : f32
  %m = memref.alloca() : memref<8xindex>
  scf.forall (%i) in (8) {
    memref.store %i, %m[%i] : memref<8xindex>
  }
  %r:2 = scf.parallel (%i, %j) = (%c1, %c0) to (%n, %c2) step (%c2, %c1) init (%c0, %half) -> (index, f32) {
    %v = memref.load %m[%i] : memref<8xindex>
    scf.reduce(%v, %half : index, f32) {
    ^bb0(%a: index, %b: index):
      %more = arith.cmpi ugt, %a, %b : index
      %most = arith.select %more, %a, %b : index
      scf.reduce.return %most : index
    }, {
    ^bb0(%a: f32, %b: f32):
      %sum = arith.addf %b, %a : f32
      scf.reduce.return %sum : f32
    }
  }
  return %r#0, %r#1 : index, f32
}
func.func @slices(%n: index) -> vector<6xi32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %t = arith.constant dense<[1, 2, 3, 4, 5, 6]> : tensor<6xi32>
  %r = scf.forall (%i) = (1) to (%n) step (2) shared_outs(%o = %t) -> tensor<6xi32> {
    %own = tensor.extract_slice %o[%i] [2] [1] : tensor<6xi32> to tensor<2xi32>
    %squares = arith.muli %own, %own : tensor<2xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %squares into %o[%i] [2] [1] : tensor<2xi32> into tensor<6xi32>
    }
  }
  %v = vector.transfer_read %r[%c0], %zero : tensor<6xi32>, vector<6xi32>
  return %v : vector<6xi32>
}
// run: @sums(7) == 5, 3.5
// run: @sums(0) == 0, 0.5
// run: @slices(4)
