// format: 1
// origin: found by difftest
// fails: xdsl@0.75.0:passes=convert-scf-to-cf
// fixed: not yet
// convert-scf-to-cf lowers an scf.if within an scf.while that it leaves, whose region may have only one
// block.
func.func @f(%0: index, %1: i1) -> index {
  %2 = scf.while (%3 = %0) : (index) -> index {
    scf.condition(%1) %3 : index
  } do {
  ^bb0(%4: index):
    %5 = scf.if %1 -> (index) {
      scf.yield %0 : index
    } else {
      scf.yield %0 : index
    }
    scf.yield %5 : index
  }
  func.return %2 : index
}
// run: @f(0, 0) == 0
