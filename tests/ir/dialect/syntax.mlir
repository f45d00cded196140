// One use of each kind of syntax. It is valid, but is not meant to run.
builtin.module @m attributes {llvm.data_layout = ""} {
  memref.global "private" constant @c : memref<2x2xi32> = dense<[[1, 2], [3, 4]]> {alignment = 16 : i64}
  memref.global "public" @u : memref<f32> = uninitialized
  memref.global "public" @v : memref<4xi1> = dense<true>
  llvm.mlir.global internal constant @s("hi\00") {alignment = 4 : i64} : !llvm.array<3 x i8>
  llvm.mlir.global external thread_local unnamed_addr @z(3 : i32) : i32
  llvm.mlir.global external @arr(dense<[1, 2]> : tensor<2xi32>) : !llvm.array<2 x i32>
  llvm.mlir.global external @g() : !llvm.struct<packed (i32, ptr, array<2 x struct<"n", (i8)>>)> {
    %0 = llvm.mlir.zero : !llvm.struct<packed (i32, ptr, array<2 x struct<"n", (i8)>>)>
    llvm.return %0 : !llvm.struct<packed (i32, ptr, array<2 x struct<"n", (i8)>>)>
  }
  llvm.mlir.global_ctors ctors = [@k], priorities = [1 : i32], data = [#llvm.zero]
  llvm.func @k() {
    llvm.return
  }
  llvm.func @printf(!llvm.ptr, ...) -> i32
  llvm.func internal @l(%0: i32 {llvm.signext}, %1: !llvm.ptr, %2: f32, %3: vector<4xi32>, ...) -> i32 attributes {dso_local} {
    %4 = llvm.mlir.constant(1 : i64) : i64
    %5 = llvm.alloca %4 x i32 {alignment = 4 : i64} : (i64) -> !llvm.ptr
    %6 = llvm.load volatile %5 {alignment = 4 : i64} : !llvm.ptr -> i32
    llvm.store volatile %6, %5 {alignment = 4 : i64} : i32, !llvm.ptr
    %7 = llvm.getelementptr inbounds|nuw %5[%0, 1] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i32, i32)>
    %8 = llvm.getelementptr inbounds %5[1] : (!llvm.ptr) -> !llvm.ptr, i8
    %9 = llvm.getelementptr nusw %5[1] : (!llvm.ptr) -> !llvm.ptr, i8
    %10 = llvm.ptrtoint %7 : !llvm.ptr to i64
    %11 = llvm.inttoptr %10 : i64 to !llvm.ptr
    %12 = llvm.icmp "ult" %11, %7 : !llvm.ptr
    %13 = llvm.mlir.undef : !llvm.struct<(i32, i32)>
    %14 = llvm.insertvalue %0, %13[0] : !llvm.struct<(i32, i32)>
    %15 = llvm.extractvalue %14[0] : !llvm.struct<(i32, i32)>
    %16 = llvm.freeze %15 : i32
    %17 = llvm.call @printf(%1, %0) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32) -> i32
    %18 = llvm.call %1(%0) : !llvm.ptr, (i32) -> i32
    %19 = llvm.mlir.addressof @g : !llvm.ptr
    "llvm.intr.memcpy"(%1, %1, %4) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
    llvm.intr.vastart %1 : !llvm.ptr
    llvm.intr.vacopy %1 to %5 : !llvm.ptr, !llvm.ptr
    llvm.intr.vaend %1 : !llvm.ptr
    %20 = llvm.va_arg %1 : (!llvm.ptr) -> i32
    %21 = llvm.add %0, %0 overflow<nsw> : i32
    %22 = llvm.udiv exact %0, %0 : i32
    %23 = llvm.or disjoint %0, %0 : i32
    %24 = llvm.zext nneg %0 : i32 to i64
    %25 = llvm.trunc %0 overflow<nuw> : i32 to i8
    %26 = llvm.fadd %2, %2 {fastmathFlags = #llvm.fastmath<nnan>} : f32
    %27 = llvm.fcmp "oeq" %2, %2 : f32
    %28 = llvm.select %12, %1, %1 : i1, !llvm.ptr
    %29 = llvm.intr.bswap(%0) : (i32) -> i32
    %30 = llvm.intr.fshl(%0, %0, %0) : (i32, i32, i32) -> i32
    %31 = llvm.intr.sadd.sat(%0, %0) : (i32, i32) -> i32
    %32 = "llvm.intr.sadd.with.overflow"(%0, %0) : (i32, i32) -> !llvm.struct<(i32, i1)>
    %33 = "llvm.intr.ctlz"(%0) <{is_zero_poison = true}> : (i32) -> i32
    %34 = llvm.extractelement %3[%0 : i32] : vector<4xi32>
    %35 = llvm.insertelement %0, %3[%0 : i32] : vector<4xi32>
    %36 = llvm.intr.stacksave : !llvm.ptr
    llvm.intr.stackrestore %36 : !llvm.ptr
    llvm.intr.assume %12 : i1
    %37 = llvm.call_intrinsic "llvm.fptosi.sat"(%2) : (f32) -> i32
    llvm.intr.trap
    llvm.unreachable
  }
  func.func private @d(i32 {a.b}) -> (i32 {a.c}, i1)
  func.func @f(%0: i32, %1: f32, %2: index, %3: vector<4xi32>, %4: i1, %5: vector<4xf32>, %6: vector<4xi1>) {
    %7 = arith.divsi %0, %0 exact : i32
    %8 = arith.shrui %0, %0 exact : i32
    %9 = arith.trunci %0 overflow<nsw, nuw> : i32 to i8
    %10 = arith.extf %1 fastmath<nnan, ninf> : f32 to f64
    %11 = arith.truncf %1 to_nearest_even fastmath<fast> : f32 to f16
    %12, %13 = arith.addui_extended %0, %0 : i32, i1
    %14, %15 = arith.mulsi_extended %0, %0 : i32
    %16 = arith.cmpf ueq, %1, %1 fastmath<nsz> : f32
    %17 = arith.select %6, %3, %3 : vector<4xi1>, vector<4xi32>
    %18 = vector.extract %3[%2] : i32 from vector<4xi32>
    %19 = vector.insert %0, %3[1] : i32 into vector<4xi32>
    %20 = vector.shuffle %3, %3[0, -1, 7] : vector<4xi32>, vector<4xi32>
    %21 = vector.reduction <add>, %5, %1 fastmath<nnan> : vector<4xf32> into f32
    %22 = vector.from_elements %0, %0 : vector<2xi32>
    %23, %24, %25, %26 = vector.to_elements %3 : vector<4xi32>
    %27 = vector.fma %5, %5, %5 : vector<4xf32>
    %28 = vector.step : vector<4xindex>
    %29 = memref.alloc(%2) {alignment = 8 : i64} : memref<?xi32>
    %30 = vector.load %29[%2] {alignment = 4 : i64} : memref<?xi32>, vector<4xi32>
    vector.store %3, %29[%2] : memref<?xi32>, vector<4xi32>
    %31 = memref.dim %29, %2 : memref<?xi32>
    %32 = memref.load %29[%2] : memref<?xi32>
    memref.copy %29, %29 : memref<?xi32> to memref<?xi32>
    vector.print %0 : i32
    vector.print %0 : i32 punctuation <comma>
    vector.print str "x"
    "vector.print"() : () -> ()
    %33 = ub.poison : i32
    %34 = func.constant @d : (i32) -> (i32, i1)
    %35, %36 = func.call_indirect %34(%0) : (i32) -> (i32, i1)
    %37 = scf.for unsigned %38 = %0 to %0 step %0 iter_args(%39 = %0) -> (i32) : i32 {
      scf.yield %39 : i32
    } {a.b}
    %40 = scf.index_switch %2 {a.b} -> i32
    case 2 {
      scf.yield %0 : i32
    }
    default {
      scf.yield %0 : i32
    }
    scf.index_switch %2
    case -2 {
      scf.yield
    }
    default {
      scf.yield
    }
    %41 = scf.execute_region -> (i32) no_inline {
      scf.yield %0 : i32
    }
    scf.execute_region {
      scf.yield
    }
    %42 = scf.while (%43 = %0) : (i32) -> i32 {
      scf.condition(%4) {a.b} %43 : i32
    } do {
    ^bb0(%44: i32):
      scf.yield {a.b} %44 : i32
    } attributes {a.b}
    %45 = math.isnan %1 : f32
    %46 = arith.constant 0x7FC00000 : f32
    %47 = arith.constant dense<[0.1000000000000000055511151231257827, 1.000000000000000019884624838656e+30]> : vector<2xf128>
    cf.assert %4, "m"
    cf.cond_br %4 weights([1, 2]), ^bb1(%0 : i32), ^bb2
  ^bb1(%48: i32):
    cf.switch %0 : i32, [
      default: ^bb2,
      -1: ^bb1(%0 : i32),
      3: ^bb2
    ]
  ^bb2:
    cf.switch %0 : i32, [
      default: ^bb3
    ]
  ^bb3:
    func.return
  }
}
