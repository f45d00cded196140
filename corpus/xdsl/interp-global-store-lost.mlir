// format: 1
// origin: found by difftest
// fails: xdsl@0.75.0:passes=none
// fixed: not yet
// The interpreter loses a store to a global.
"memref.global"() <{sym_name = "g", sym_visibility = "public", type = memref<137xi16>, initial_value = dense<0> : tensor<137xi16>}> : () -> ()
func.func @f(%0: i16, %1: index) {
  %2 = memref.get_global @g : memref<137xi16>
  memref.store %0, %2[%1] : memref<137xi16>
  func.return
}
func.func @f1(%0: index) -> i16 {
  %1 = memref.get_global @g : memref<137xi16>
  %2 = memref.load %1[%0] : memref<137xi16>
  func.return %2 : i16
}

// run: @f(1, 0)
// run: @f1(0) == 1
