// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --int-range-optimizations {in.mlir}
// MLIR 22: range analysis never widens the parameter of a recursive function, so it counts through all of
// its values.
func.func private @count(%n: i32) {
  %one = arith.constant 1 : i32
  %next = arith.addi %n, %one : i32
  call @count(%next) : (i32) -> ()
  return
}
func.func @f(%starts: i1) {
  scf.if %starts {
    %zero = arith.constant 0 : i32
    func.call @count(%zero) : (i32) -> ()
  }
  return
}
// run: @f(0)
