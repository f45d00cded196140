// Seeds with syntax that the generators never write. Each paragraph is a module.

#map = affine_map<(d0) -> (d0 + 1)>
#list = [1 : i8, 2.5 : f32, "a\0A", unit, @a::@b, i32, {k = true}]
!alias = tuple<i32, complex<f32>>
module @m attributes {t.a = #map, t.b = #list, t.c = !alias, t.d = #t.x<1> : i32, t.e = array<i8: 1, -2>} {
}

memref.global "private" constant @c : memref<2x2xi32> = dense<[[1, 2], [3, 4]]> {alignment = 16 : i64}
memref.global "public" @u : memref<f32> = uninitialized
memref.global @h : memref<2xi16> = dense<"0x01000200">
memref.global @b : memref<3xi1> = dense<"0x05">

llvm.mlir.global internal constant @s("hi\00") {alignment = 4 : i64} : !llvm.array<3 x i8>
llvm.mlir.global external thread_local unnamed_addr @z(3 : i32) : i32
llvm.mlir.global external @a(dense<[1, 2]> : tensor<2xi32>) : !llvm.array<2 x i32>
llvm.mlir.global external @g() : !llvm.struct<packed (ptr, struct<"n", (i8)>)> {
  %0 = llvm.mlir.zero : !llvm.struct<packed (ptr, struct<"n", (i8)>)>
  llvm.return %0 : !llvm.struct<packed (ptr, struct<"n", (i8)>)>
}

llvm.mlir.global_ctors ctors = [@k], priorities = [1 : i32], data = [#llvm.zero]
llvm.func @k() {
  llvm.return
}

llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.func internal @f(%a: i32 {llvm.signext}, %p: !llvm.ptr) -> i32 attributes {dso_local} {
  %0 = llvm.call @printf(%p, %a) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32) -> i32
  %1 = llvm.getelementptr inbounds|nuw %p[%a, 1] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i8, i32)>
  %2 = llvm.load volatile %1 {alignment = 4 : i64} : !llvm.ptr -> i32
  llvm.switch %2 : i32, ^a(%0 : i32) [1: ^a(%a : i32)]
^a(%3: i32):
  llvm.return %3 : i32
}

func.func private @f(tensor<?xbf16>, tensor<*xf32>, memref<?xsi8, strided<[2]>>, vector<[4]x2xui1>, (i1) -> none, !t.y<[(a >= 0)]>)

func.func @f(%a: i32 loc("a":1:2)) -> i32 {
  %r:2 = "t.op"(%a) <{p = 1.0 : bf16}> ({
  ^entry(%x: index):
    "t.end"() [^next] : () -> ()
  ^next:
    "t.end"() : () -> ()
  }) {q = dense<0.5> : vector<2xf16>} : (i32) -> (i32, i32) loc(unknown)
  return %r#1 : i32
}

func.func @f(%a: i8, %v: vector<2xf32>) -> (i8, vector<2xf32>) {
  %0 = "arith.addi"(%a, %a) <{overflowFlags = #arith.overflow<nsw, nuw>}> : (i8, i8) -> i8
  %1 = arith.mulf %v, %v fastmath<nnan,nsz> : vector<2xf32>
  return %0, %1 : i8, vector<2xf32>
}
// run: @f(-1, <1.5, 0x7fc00000>) == 0, <inf, -0.0>
