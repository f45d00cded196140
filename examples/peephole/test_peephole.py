from hypothesis import given
from peephole import optimise

from difftest import assert_equivalent, wasm_modules


@given(wasm_modules())
def test_optimising_keeps_the_meaning(case):
    assert_equivalent(case, optimise(case.program))
