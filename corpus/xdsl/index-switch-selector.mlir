// format: 1
// origin: found by difftest
// fails: xdsl@0.75.0:passes=convert-scf-to-cf
// fixed: not yet
// convert-scf-to-cf cuts the selector of scf.index_switch to 32 bits.
func.func @f(%0: i8, %1: i8, %2: index) -> i8 {
  %3 = scf.index_switch %2 -> i8
  case 0 {
    scf.yield %0 : i8
  }
  default {
    scf.yield %1 : i8
  }
  func.return %3 : i8
}

// run: @f(0, 1, 0x8000000000000000) == 1
