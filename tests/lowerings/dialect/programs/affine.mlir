#tail = affine_set<(i)[n] : (i - n >= 0, i mod 2 == 0)>
llvm.module_flags [#llvm.mlir.module_flag<error, "wchar_size", 4 : i32>]
func.func @arithmetic(%a: index, %n: index) -> (index, index, index, index, index) {
  %0 = affine.apply affine_map<(i)[n] -> (i floordiv n + (i ceildiv n) * 100 + (i mod n) * 10000)>(%a)[%n]
  %1 = affine.min affine_map<(i)[n] -> (i, n - 1, 3)>(%a)[%n]
  %2 = affine.max affine_map<(i)[n] -> (-i, n)>(%a)[%n]
  %d:3 = affine.delinearize_index %a into (%n, 2) : index, index, index
  %3 = affine.linearize_index [%d#2, %d#0, %d#1] by (7, %n) : index
  %e:2 = affine.delinearize_index %n into (3, 2) : index, index
  %4 = affine.linearize_index disjoint [%e#1, %e#0] by (2, 3) : index
  return %0, %1, %2, %3, %4 : index, index, index, index, index
}
func.func @triangle(%n: index) -> (i32, vector<2x2xi32>) {
  %one = arith.constant 1 : i32
  %zeros = arith.constant dense<0> : vector<6x6xi32>
  %m = memref.alloca() : memref<6x6xi32>
  affine.vector_store %zeros, %m[0, 0] : memref<6x6xi32>, vector<6x6xi32>
  %count = affine.for %i = 0 to 6 iter_args(%outer = %one) -> i32 {
    affine.prefetch %m[%i, 0], write, locality<3>, data : memref<6x6xi32>
    %inner = affine.for %j = max affine_map<(i) -> (i - 2, 0)>(%i) to min affine_map<(i)[n] -> (i + n, 6)>(%i)[%n]
        step 2 iter_args(%k = %outer) -> i32 {
      %v = affine.if #tail(%j)[%n] -> i32 {
        affine.yield %one : i32
      } else {
        affine.yield %k : i32
      }
      affine.store %v, %m[5 - %i, (%j + symbol(%n)) mod 6] : memref<6x6xi32>
      %next = arith.addi %k, %one : i32
      affine.yield %next : i32
    }
    affine.yield %inner : i32
  }
  %corner = affine.load %m[5, 2] : memref<6x6xi32>
  %block = affine.vector_load %m[2, %n] : memref<6x6xi32>, vector<2x2xi32>
  %r = arith.addi %count, %corner : i32
  return %r, %block : i32, vector<2x2xi32>
}
func.func @in_parallel(%n: index, %x: f32) -> (f32, i32, i32) {
  %r:3 = affine.parallel (%i, %j) = (0, max(-1, 1 - symbol(%n))) to (symbol(%n), min(3, symbol(%n))) step (1, 2)
      reduce ("addf", "addi", "andi") -> (f32, i32, i32) {
    %k = affine.apply affine_map<(i, j) -> (i * 4 + j)>(%i, %j)
    %v = index.casts %k : index to i32
    affine.yield %x, %v, %v : f32, i32, i32
  }
  return %r#0, %r#1, %r#2 : f32, i32, i32
}
func.func @indices(%a: index) -> (i1, index) {
  %three = index.constant 3
  %true = index.bool.constant true
  %bits = index.sizeof
  %less = index.cmp slt(%a, %three)
  %both = arith.andi %less, %true : i1
  %r = index.floordivs %a, %bits
  return %both, %r : i1, index
}
// run: @arithmetic(-7, 4) == 9898, -7, 7, 24, 2
// run: @arithmetic(9, 3) == 303, 2, 3, 25, 4
// run: @triangle(2)
// run: @triangle(0)
// run: @in_parallel(3, 1.5) == 9.0, 24, 1
// run: @in_parallel(0, 1.5) == 0.0, 0, -1
// run: @indices(-1) == 1, -1
