// Structured loops and branches, repeated edges, and calls through values.
func.func @triangle(%n: index) -> (i32, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %sum, %last = scf.for %i = %c0 to %n step %c1 iter_args(%outer = %zero, %seen = %n) -> (i32, index) {
    %row = scf.for %j = %c0 to %i step %c1 iter_args(%inner = %outer) -> (i32) {
      %k = arith.index_cast %j : index to i32
      %more = arith.addi %inner, %k : i32
      scf.yield %more : i32
    }
    scf.yield %row, %i : i32, index
  }
  return %sum, %last : i32, index
}
func.func @past_the_sign(%upper: i8) -> i8 {
  %lower = arith.constant 120 : i8
  %step = arith.constant 5 : i8
  %last = scf.for unsigned %i = %lower to %upper step %step iter_args(%seen = %step) -> (i8) : i8 {
    scf.yield %i : i8
  }
  return %last : i8
}
func.func private @gcd(%a: i32, %b: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %r:2 = scf.while (%x = %a, %y = %b) : (i32, i32) -> (i32, i32) {
    %more = arith.cmpi ne, %y, %zero : i32
    scf.condition(%more) %x, %y : i32, i32
  } do {
  ^bb0(%x: i32, %y: i32):
    %rest = arith.remui %x, %y : i32
    scf.yield %y, %rest : i32, i32
  }
  return %r#0 : i32
}
func.func @choose(%which: index, %a: i32, %b: i32) -> i32 {
  %r = scf.index_switch %which -> i32
  case -1 {
    %f = func.constant @gcd : (i32, i32) -> i32
    %g = func.call_indirect %f(%a, %b) : (i32, i32) -> i32
    scf.yield %g : i32
  }
  case 2 {
    %less = arith.cmpi slt, %a, %b : i32
    %least = scf.execute_region -> i32 {
      cf.cond_br %less, ^join(%a : i32), ^join(%b : i32)
    ^join(%x: i32):
      scf.yield %x : i32
    }
    scf.yield %least : i32
  }
  default {
    %stuck = scf.execute_region -> i32 {
      ub.unreachable
    }
    scf.yield %stuck : i32
  }
  return %r : i32
}
func.func @table(%key: i8, %a: i8) -> i8 {
  cf.switch %key : i8, [default: ^next(%key : i8), 1: ^next(%a : i8), -1: ^plain, 3: ^plain]
^plain:
  %nine = arith.constant 9 : i8
  cf.br ^next(%nine : i8)
^next(%x: i8):
  return %x : i8
}
func.func private @three(%x: f32) -> (f32, f32, f32) {
  return %x, %x, %x : f32, f32, f32
}
func.func @third(%x: f32) -> f32 {
  %r:3 = call @three(%x) : (f32) -> (f32, f32, f32)
  return %r#2 : f32
}
func.func @insist(%is_checked: i1, %holds: i1) {
  scf.if %is_checked {
    cf.assert %holds, "it must hold"
  }
  return
}
// run: @triangle(5) == 10, 4
// run: @triangle(0) == 0, 0
// run: @past_the_sign(133) == 130
// run: @choose(-1, 12, 18) == 6
// run: @choose(2, 4, -3) == -3
// run: @choose(2, -4, 3) == -4
// run: @table(1, 7) == 7
// run: @table(-1, 7) == 9
// run: @table(2, 7) == 2
// run: @third(0x7fa00001) == 0x7fa00001
// run: @insist(0, 0)
// run: @insist(1, 1)
// run: @insist(1, 0) == trap(abort)
