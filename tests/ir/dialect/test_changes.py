import pytest

from difftest.ir.dialect import parse_module
from difftest.ir.dialect.changes import change_between
from difftest.ir.language import Change

KERNEL = """func.func @f(%x: tensor<4xi32>, %m: memref<i32>, %k: i32) -> tensor<4xi32> {
  %zero = arith.constant 0 : i32
  %same = arith.addi %k, %zero : i32
  %unused = linalg.mul ins(%x, %x : tensor<4xi32>, tensor<4xi32>) outs(%x : tensor<4xi32>) -> tensor<4xi32>
  %sum = linalg.add ins(%x, %x : tensor<4xi32>, tensor<4xi32>) outs(%x : tensor<4xi32>) -> tensor<4xi32>
  %copy = linalg.copy ins(%sum : tensor<4xi32>) outs(%x : tensor<4xi32>) -> tensor<4xi32>
  affine.for %i = 0 to 4 {
    %square = arith.muli %same, %k : i32
    affine.store %square, %m[] : memref<i32>
  }
  return %copy : tensor<4xi32>
}
"""
LOOP, SQUARE = "  affine.for %i = 0 to 4 {\n", "    %square = arith.muli %same, %k : i32\n"


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ("%square", "%renamed", Change.NONE),
        ("muli %same", "muli %k", Change.FORM),
        ("%unused =", "// %unused =", Change.FORM),
        ("arith.addi %k, %zero", "arith.constant 7", Change.FORM),
        ("arith.addi %k, %zero", "arith.subi %k, %zero", Change.SUBSTANCE),
        ("return %copy", "return %sum", Change.SUBSTANCE),
        (LOOP + SQUARE, SQUARE + LOOP, Change.SUBSTANCE),
        ("affine.store", "// affine.store", Change.SUBSTANCE),
    ],
)
def test_folding_changes_only_the_form(old, new, change):
    assert change_between(parse_module(KERNEL), parse_module(KERNEL.replace(old, new))) is change
