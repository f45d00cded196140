// Memrefs of fixed and run-time shapes, vectors, and printing.
memref.global @grid : memref<2x3xi16> = dense<[[1, 2, 3], [4, 5, 6]]>
memref.global "private" @spare : memref<2xi24> = uninitialized

func.func @copy_grid(%rows: index, %dimension: index) -> (index, i16, vector<2xi16>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %grid = memref.get_global @grid : memref<2x3xi16>
  %heap = memref.alloc(%rows) {alignment = 64 : i64} : memref<?x3xi16>
  memref.copy %grid, %heap : memref<2x3xi16> to memref<?x3xi16>
  %any = memref.cast %heap : memref<?x3xi16> to memref<?x?xi16>
  %size = memref.dim %any, %dimension : memref<?x?xi16>
  %cell = memref.load %any[%c1, %c0] : memref<?x?xi16>
  %tail = vector.load %any[%c1, %c1] : memref<?x?xi16>, vector<2xi16>
  vector.store %tail, %grid[%c0, %c1] : memref<2x3xi16>, vector<2xi16>
  memref.dealloc %heap : memref<?x3xi16>
  return %size, %cell, %tail : index, i16, vector<2xi16>
}
func.func @relay(%x: i24, %count: index) -> i24 {
  %c1 = arith.constant 1 : index
  %spare = memref.get_global @spare : memref<2xi24>
  %cell = memref.alloca() : memref<i24>
  %row = memref.alloca(%count) : memref<?xi24>
  memref.store %x, %spare[%c1] : memref<2xi24>
  memref.copy %spare, %row : memref<2xi24> to memref<?xi24>
  %y = memref.load %row[%c1] : memref<?xi24>
  memref.store %y, %cell[] : memref<i24>
  %z = memref.load %cell[] : memref<i24>
  return %z : i24
}
func.func @woven(%a: vector<2xi8>, %b: vector<2xi8>) -> vector<4xi8> {
  %both = vector.interleave %a, %b : vector<2xi8> -> vector<4xi8>
  return %both : vector<4xi8>
}
// run: @woven(<1, 2>, <3, 4>) == <1, 3, 2, 4>
func.func @lanes(%x: i8, %at: index) -> (vector<4xi8>, i8, vector<1xi16>, i8, index) {
  %three = arith.constant dense<[1, 2, 3]> : vector<3xi8>
  %one = vector.broadcast %x : i8 to vector<1xi8>
  %two = vector.broadcast %one : vector<1xi8> to vector<2xi8>
  %mixed = vector.shuffle %two, %three [4, 1, 2, 3] : vector<2xi8>, vector<3xi8>
  %lane = vector.extract %mixed[%at] : i8 from vector<4xi8>
  %parts:3 = vector.to_elements %three : vector<3xi8>
  %pair = vector.from_elements %parts#2, %x : vector<2xi8>
  %unset = ub.poison : vector<2xi8>
  %half = vector.insert %lane, %unset[0] : i8 into vector<2xi8>
  %word = vector.bitcast %pair : vector<2xi8> to vector<1xi16>
  %least = vector.reduction <minsi>, %three, %x : vector<3xi8> into i8
  %steps = vector.step : vector<4xindex>
  %total = vector.reduction <add>, %steps, %at : vector<4xindex> into index
  return %mixed, %lane, %word, %least, %total : vector<4xi8>, i8, vector<1xi16>, i8, index
}
func.func @show(%x: f32, %v: vector<2xi8>, %flag: i1, %i: index) {
  vector.print %x : f32
  vector.print %v : vector<2xi8> punctuation <comma>
  vector.print %flag : i1
  vector.print %i : index
  vector.print str "100%d\00\n"
  vector.print punctuation <close>
  return
}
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
// run: @scoped(41) == 42
// run: @copy_grid(2, 0) == 2, 4, <5, 6>
// run: @copy_grid(2, 1) == 3, 4, <5, 6>
// run: @relay(-5, 2) == -5
// run: @lanes(-1, 3) == <3, -1, 1, 2>, 2, <0xff03>, -1, 9
// run: @show(1.5, <-1, 2>, 1, -1)
// run: @show(0xffc00000, <0, 0>, 0, 0)
