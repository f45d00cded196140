// format: 1
// origin: found by difftest
// fails: xdsl@0.75.0
// fixed: not yet
// transform: xdsl-opt -p canonicalize {in.mlir}
// xDSL 0.75: canonicalize folds index arithmetic without wrapping, and writes a constant of more than 64 bits,
// which MLIR refuses.
func.func @f() -> index {
  %big = arith.constant 4294967297 : index
  %square = arith.muli %big, %big : index
  func.return %square : index
}
// run: @f() == 8589934593
