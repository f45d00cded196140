// Control flow, memory and calls. `@main` prints what each function gives.
memref.global "private" constant @primes : memref<2x3xi16> = dense<[[2, 3, 5], [7, 11, 13]]>
memref.global "public" @total : memref<5xi24> = dense<-3>
llvm.mlir.global internal constant @format("%d %s %.2f\0A\00")
llvm.mlir.global internal constant @word("ok\00")
llvm.mlir.global internal @table() : !llvm.struct<(i8, ptr)> {
  %zero = llvm.mlir.zero : !llvm.struct<(i8, ptr)>
  %address = llvm.mlir.addressof @sum : !llvm.ptr
  %table = llvm.insertvalue %address, %zero[1] : !llvm.struct<(i8, ptr)>
  llvm.return %table : !llvm.struct<(i8, ptr)>
}
llvm.func @printf(!llvm.ptr, ...) -> i32

func.func @fibonacci(%n: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %last:2 = scf.for %i = %zero to %n step %one iter_args(%a = %zero, %b = %one) -> (i32, i32) : i32 {
    %next = arith.addi %a, %b : i32
    scf.yield %b, %next : i32, i32
  }
  return %last#0 : i32
}
// run: @fibonacci(10) == 55
// run: @fibonacci(-4) == 0

func.func @last_counter(%from: i8, %to: i8) -> i8 {
  %three = arith.constant 3 : i8
  %last = scf.for unsigned %i = %from to %to step %three iter_args(%seen = %three) -> i8 : i8 {
    scf.yield %i : i8
  }
  return %last : i8
}
// run: @last_counter(120, 131) == 129

func.func @gcd(%a: i64, %b: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %end:2 = scf.while (%x = %a, %y = %b) : (i64, i64) -> (i64, i64) {
    %more = arith.cmpi ne, %y, %zero : i64
    scf.condition(%more) %x, %y : i64, i64
  } do {
  ^bb0(%x: i64, %y: i64):
    %rest = arith.remui %x, %y : i64
    scf.yield %y, %rest : i64, i64
  }
  return %end#0 : i64
}
// run: @gcd(84, 60) == 12

func.func @factorial(%n: i32) -> i32 {
  %one = arith.constant 1 : i32
  %done = arith.cmpi sle, %n, %one : i32
  %result = scf.if %done -> i32 {
    scf.yield %one : i32
  } else {
    %less = arith.subi %n, %one : i32
    %self = func.constant @factorial : (i32) -> i32
    %rest = func.call_indirect %self(%less) : (i32) -> i32
    %product = arith.muli %n, %rest : i32
    scf.yield %product : i32
  }
  return %result : i32
}
// run: @factorial(6) == 720

func.func @choose(%which: index, %flag: i8) -> i8 {
  %seven = arith.constant 7 : i8
  %result = scf.index_switch %which -> i8
  case 2 { scf.yield %seven : i8 }
  default {
    %inner = scf.execute_region -> i8 {
      cf.switch %flag : i8, [default: ^swap(%flag, %seven : i8, i8), -1: ^swap(%seven, %flag : i8, i8)]
    ^swap(%a: i8, %b: i8):
      %ordered = arith.cmpi sge, %a, %b : i8
      cf.cond_br %ordered, ^end, ^swap(%b, %a : i8, i8)
    ^end:
      %gap = arith.subi %a, %b : i8
      scf.yield %gap : i8
    }
    scf.yield %inner : i8
  }
  return %result : i8
}
// run: @choose(2, 0) == 7
// run: @choose(3, -1) == 8
// run: @choose(0, 2) == 5

func.func @buffers(%rows: index) -> (i16, index, i24) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %primes = memref.get_global @primes : memref<2x3xi16>
  %copy = memref.alloc(%rows) : memref<?x3xi16>
  memref.copy %primes, %copy : memref<2x3xi16> to memref<?x3xi16>
  %row = vector.load %copy[%c1, %c0] : memref<?x3xi16>, vector<3xi16>
  %sum = vector.reduction <add>, %row : vector<3xi16> into i16
  %size = memref.dim %copy, %c0 : memref<?x3xi16>
  memref.dealloc %copy : memref<?x3xi16>
  %total = memref.get_global @total : memref<5xi24>
  %old = memref.load %total[%c4] : memref<5xi24>
  return %sum, %size, %old : i16, index, i24
}
// run: @buffers(2) == 31, 2, -3

func.func @lanes(%x: i16, %at: index) -> vector<2xi32> {
  %base = arith.constant dense<[1, 2, 3, 4]> : vector<4xi16>
  %all = vector.broadcast %x : i16 to vector<4xi16>
  %mixed = vector.shuffle %base, %all [3, 4, 0, 1] : vector<4xi16>, vector<4xi16>
  %lane = vector.extract %base[%at] : i16 from vector<4xi16>
  %changed = vector.insert %lane, %mixed[3] : i16 into vector<4xi16>
  %wide = vector.bitcast %changed : vector<4xi16> to vector<2xi32>
  return %wide : vector<2xi32>
}
// run: @lanes(9, 2) == <0x90004, 0x30001>

func.func @woven(%a: vector<2xi8>, %b: vector<2xi8>) -> vector<4xi8> {
  %both = vector.interleave %a, %b : vector<2xi8> -> vector<4xi8>
  return %both : vector<4xi8>
}
// run: @woven(<1, 2>, <3, 4>) == <1, 3, 2, 4>

llvm.func internal @sum(%count: i32, ...) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %zero = llvm.mlir.constant(0 : i32) : i32
  %list = llvm.alloca %one x !llvm.struct<(i32, i32, ptr, ptr)> : (i32) -> !llvm.ptr
  llvm.intr.vastart %list : !llvm.ptr
  llvm.br ^loop(%count, %zero : i32, i32)
^loop(%left: i32, %sum: i32):
  %more = llvm.icmp "sgt" %left, %zero : i32
  llvm.cond_br %more, ^take, ^end
^take:
  %next = llvm.va_arg %list : (!llvm.ptr) -> i32
  %added = llvm.add %sum, %next overflow<nsw> : i32
  %fewer = llvm.sub %left, %one : i32
  llvm.br ^loop(%fewer, %added : i32, i32)
^end:
  llvm.intr.vaend %list : !llvm.ptr
  llvm.return %sum : i32
}

func.func @pointers(%x: i32) -> i32 {
  %table = llvm.mlir.addressof @table : !llvm.ptr
  %slot = llvm.getelementptr inbounds %table[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, ptr)>
  %number = llvm.ptrtoint %slot : !llvm.ptr to i64
  %again = llvm.inttoptr %number : i64 to !llvm.ptr
  %sum = llvm.load %again : !llvm.ptr -> !llvm.ptr
  %seven = arith.constant 7 : i32
  %result = llvm.call %sum(%seven, %x, %x, %x, %x, %x, %x, %seven) vararg(!llvm.func<i32 (i32, ...)>)
      : !llvm.ptr, (i32, i32, i32, i32, i32, i32, i32, i32) -> i32
  return %result : i32
}
// run: @pointers(10) == 67

func.func @scoped(%n: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %outer = memref.alloca() : memref<i32>
  memref.store %zero, %outer[] : memref<i32>
  %last = memref.alloca_scope -> (i32) {
    %inner = memref.alloca() : memref<i32>
    memref.store %n, %inner[] : memref<i32>
    memref.alloca_scope {
      memref.store %one, %outer[] : memref<i32>
    }
    %kept = memref.load %inner[] : memref<i32>
    memref.alloca_scope.return %kept : i32
  }
  %first = memref.load %outer[] : memref<i32>
  %sum = arith.addi %first, %last : i32
  return %sum : i32
}
func.func @main() {
  %ten = arith.constant 10 : i32
  %two = arith.constant 2 : index
  %nine = arith.constant 9 : i16
  %from = arith.constant 120 : i8
  %to = arith.constant 131 : i8
  %numbers = arith.constant dense<[1.5, -1.0e20, 0x7F800000]> : vector<3xf32>
  %half = arith.constant 0.5 : f64
  %0 = call @fibonacci(%ten) : (i32) -> i32
  vector.print %0 : i32
  %1 = call @last_counter(%from, %to) : (i8, i8) -> i8
  vector.print %1 : i8 punctuation <comma>
  %2:3 = call @buffers(%two) : (index) -> (i16, index, i24)
  vector.print %2#2 : i24
  %3 = call @lanes(%nine, %two) : (i16, index) -> vector<2xi32>
  vector.print %3 : vector<2xi32>
  vector.print %numbers : vector<3xf32>
  %scoped = call @scoped(%ten) : (i32) -> i32
  vector.print %scoped : i32
  vector.print str "sum: "
  %4 = call @pointers(%ten) : (i32) -> i32
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %word = llvm.mlir.addressof @word : !llvm.ptr
  %5 = llvm.call @printf(%format, %4, %word, %half) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32, !llvm.ptr, f64) -> i32
  return
}
