// format: 1
// origin: found by difftest
// transform: mlir-opt-22 --canonicalize {in.mlir}
// MLIR 22: --canonicalize sinks an scf.if into a loop's body, where the second copy of its result becomes the else value.
func.func @f(%start: i32, %then: i32, %else: i32) -> i32 {
  %r:3 = scf.while (%i = %start) : (i32) -> (i32, i32, i32) {
    %goes_on = arith.cmpi eq, %i, %start : i32
    %x = scf.if %goes_on -> i32 { scf.yield %then : i32 } else { scf.yield %else : i32 }
    scf.condition(%goes_on) %x, %x, %i : i32, i32, i32
  } do {
  ^bb0(%first: i32, %second: i32, %old: i32):
    scf.yield %second : i32
  }
  return %r#2 : i32
}
// run: @f(0, 1, 2) == 1
