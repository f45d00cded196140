func.func @f(%x: i32, %at: i32) -> (i32, vector<2x2xi32>) {
  %c1 = arith.constant 1 : index
  %v = vector.splat %at : vector<4xi32>
  %w = vector.insertelement %x, %v[%at : i32] : vector<4xi32>
  %r = vector.extractelement %w[%c1 : index] : vector<4xi32>
  %m = memref.alloca() : memref<3x3xi32>
  %square = vector.shape_cast %w : vector<4xi32> to vector<2x2xi32>
  vector.store %square, %m[%c1, %c1] : memref<3x3xi32>, vector<2x2xi32>
  %back = vector.load %m[%c1, %c1] : memref<3x3xi32>, vector<2x2xi32>
  return %r, %back : i32, vector<2x2xi32>
}
func.func @power(%x: f32, %n: i32) -> f32 {
  %r = math.fpowi %x, %n : f32, i32
  return %r : f32
}
// run: @power(1.5, 3)
// run: @f(9, 1)
// run: @f(9, 2)
