// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --canonicalize {in.mlir}
// MLIR 22: --canonicalize sinks an scf.if into a loop's body, and does not pass on a value of the first
// region that the scf.if only yields.
func.func @f(%go: i1, %x: i8, %m: memref<i8>) {
  %r = scf.while : () -> i8 {
    %twice = arith.addi %x, %x : i8
    %chosen = scf.if %go -> i8 { scf.yield %twice : i8 } else { scf.yield %twice : i8 }
    scf.condition(%go) %chosen : i8
  } do {
  ^bb0(%y: i8):
    memref.store %y, %m[] : memref<i8>
    scf.yield
  }
  return
}
// run: @f(0, 1, 0) == 0
