// format: 1
// origin: found by difftest
// fails: xdsl@0.75.0:passes=control-flow-hoist
// fixed: not yet
// control-flow-hoist moves a remainder by zero out of the branch that guards it.
func.func @f(%0: i1) -> i8 {
  %1 = arith.constant 1 : i8
  %2 = arith.constant 0 : i8
  %3 = scf.if %0 -> (i8) {
    %4 = arith.remsi %1, %2 : i8
    scf.yield %4 : i8
  } else {
    scf.yield %1 : i8
  }
  func.return %3 : i8
}

// run: @f(0) == 1
