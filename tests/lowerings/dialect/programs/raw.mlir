// The llvm dialect's own branches, and globals whose values are computed.
llvm.mlir.global internal constant @numbers(dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>) : !llvm.array<2 x array<2 x i32>>
llvm.mlir.global internal constant @entry() : !llvm.struct<(i8, array<2 x ptr>)> {
  %none = llvm.mlir.undef : !llvm.struct<(i8, array<2 x ptr>)>
  %table = llvm.mlir.addressof @numbers : !llvm.ptr
  %third = llvm.getelementptr inbounds %table[0, 1, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<2 x array<2 x i32>>
  %some = llvm.insertvalue %third, %none[1, 1] : !llvm.struct<(i8, array<2 x ptr>)>
  llvm.return %some : !llvm.struct<(i8, array<2 x ptr>)>
}
llvm.func @pick(%key: i32) -> i32 {
  %minus_two = llvm.mlir.constant(-2 : i8) : i32
  llvm.switch %key : i32, ^other [
    7: ^end(%minus_two : i32)
  ]
^other:
  %zero = llvm.mlir.constant(0 : i32) : i32
  %is_zero = llvm.icmp "eq" %key, %zero : i32
  llvm.cond_br %is_zero, ^end(%zero : i32), ^look_up
^look_up:
  %entry = llvm.mlir.addressof @entry : !llvm.ptr
  %both = llvm.load %entry : !llvm.ptr -> !llvm.struct<(i8, array<2 x ptr>)>
  %third = llvm.extractvalue %both[1, 1] : !llvm.struct<(i8, array<2 x ptr>)>
  %found = llvm.load %third : !llvm.ptr -> i32
  llvm.br ^end(%found : i32)
^end(%r: i32):
  llvm.return %r : i32
}
func.func @spread(%v: vector<2xi8>, %at: i32) -> vector<2xi8> {
  %lane = llvm.extractelement %v[%at : i32] : vector<2xi8>
  %swapped = llvm.shufflevector %v, %v [1, 0] : vector<2xi8>
  %set = llvm.insertelement %lane, %swapped[%at : i32] : vector<2xi8>
  %yes = llvm.mlir.constant(true) : i1
  %chosen = llvm.select %yes, %set, %v : i1, vector<2xi8>
  return %chosen : vector<2xi8>
}
// The interpreter has no meaning for this cast, so it is only lowered.
func.func private @half_converted(%index: index) -> i64 {
  %wide = builtin.unrealized_conversion_cast %index : index to i64
  return %wide : i64
}
// run: @pick(7) == -2
// run: @pick(0) == 0
// run: @pick(1) == 3
// run: @spread(<4, 5>, 1) == <5, 5>
