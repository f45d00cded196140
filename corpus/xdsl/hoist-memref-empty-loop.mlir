// format: 1
// origin: found by difftest
// fails: xdsl@0.75.0:passes=loop-hoist-memref
// fixed: not yet
// loop-hoist-memref moves a load and a store out of a loop that makes no trip, where they are out of
// bounds.
"memref.global"() <{sym_name = "g", sym_visibility = "public", type = memref<7xi8>, initial_value = dense<0> : tensor<7xi8>}> : () -> ()
func.func @f(%0: index) {
  %1 = memref.get_global @g : memref<7xi8>
  scf.for %2 = %0 to %0 step %0 {
    %3 = memref.load %1[%0] : memref<7xi8>
    memref.store %3, %1[%0] : memref<7xi8>
  }
  func.return
}

// run: @f(255)
