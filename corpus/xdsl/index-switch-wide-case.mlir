// format: 1
// origin: found by difftest
// fails: xdsl@0.75.0:passes=convert-scf-to-cf
// fixed: not yet
// convert-scf-to-cf aborts on a case of scf.index_switch that does not fit 32 bits.
func.func @f(%0: i8, %1: index) -> i8 {
  %2 = scf.index_switch %1 -> i8
  case 9223372036854775807 {
    scf.yield %0 : i8
  }
  default {
    scf.yield %0 : i8
  }
  func.return %2 : i8
}
