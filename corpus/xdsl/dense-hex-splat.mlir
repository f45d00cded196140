// format: 1
// origin: found by difftest
// fails: xdsl@0.75.0:passes=control-flow-hoist
// fixed: not yet
// cause: A hexadecimal float in a dense attribute is read as an integer.
// A hexadecimal float that fills a dense attribute is read as an integer.
"memref.global"() <{sym_name = "g", sym_visibility = "public", type = memref<4xf32>, initial_value = dense<0x7F800000> : tensor<4xf32>, constant}> : () -> ()
func.func @f(%0: index) -> f32 {
  %1 = memref.get_global @g : memref<4xf32>
  %2 = memref.load %1[%0] : memref<4xf32>
  func.return %2 : f32
}

// run: @f(0) == inf
