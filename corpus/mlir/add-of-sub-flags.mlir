// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --canonicalize {in.mlir}
// MLIR 22: --canonicalize turns (c - x) + d into (c + d) - x and keeps nsw, even where c + d wraps. The result
// becomes poison.
func.func @f(%x: i8) -> i8 {
  %c = arith.constant 100 : i8
  %difference = arith.subi %c, %x overflow<nsw> : i8
  %sum = arith.addi %difference, %c overflow<nsw> : i8
  return %sum : i8
}
// run: @f(100) == 100
