from itertools import pairwise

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
  linalg.fill ins(%k : i32) outs(%m : memref<i32>)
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
        ("return %copy", "return %sum", Change.FORM),
        ("linalg.fill", "// linalg.fill", Change.SUBSTANCE),
        (LOOP + SQUARE, SQUARE + LOOP, Change.SUBSTANCE),
        ("affine.store", "// affine.store", Change.SUBSTANCE),
    ],
)
def test_folding_changes_only_the_form(old, new, change):
    assert change_between(parse_module(KERNEL), parse_module(KERNEL.replace(old, new))) is change


def chain(*bodies):
    """Of regions, each of which squares a number so many times."""
    lines = ["func.func @f(%v0: i32) -> i32 {"]
    for at, length in enumerate(bodies):
        names = [f"%v{at}", *(f"%w{step}" for step in range(length))]
        lines += [f"%v{at + 1} = scf.execute_region -> i32 {{"]
        lines += [f"{new} = arith.muli {old}, {old} : i32" for old, new in pairwise(names)]
        lines += [f"scf.yield {names[-1]} : i32 }}"]
    return parse_module("\n".join([*lines, f"return %v{len(bodies)} : i32 }}"]))


@pytest.mark.parametrize(
    ("bodies", "change"), [((4, 3), Change.FORM), ((8,), Change.SUBSTANCE), ((1, 1), Change.SUBSTANCE)]
)
def test_to_fuse_bodies_or_to_fold_most_of_them_is_real_work(bodies, change):
    assert change_between(chain(4, 4), chain(*bodies)) is change
