from hypothesis import given, settings
from peephole import optimise

from difftest import assert_equivalent, wasm_modules


@settings(max_examples=500)
@given(wasm_modules())
def test_optimising_keeps_the_meaning(case):
    assert_equivalent(case, optimise(case.program))
