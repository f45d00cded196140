from dataclasses import replace

import pytest

from difftest.generators.choices import SeededChoices
from difftest.generators.profile import Profile, generate
from difftest.ir.language import language
from difftest.model.limits import FUZZ_LIMITS
from difftest.reducer.driver import reduce
from difftest.reducer.passes.catalogue import case_form, passes_for
from difftest.reducer.problem import Problem

LIMITS = replace(FUZZ_LIMITS, fuel=5000)


def small_case(ir, seed):
    return generate(ir, SeededChoices(seed), Profile(language(ir).features, size=40))


@pytest.mark.parametrize(("ir", "operator", "most"), [("wasm", "i32.add", 4), ("llvm", "xor", 2)])
def test_one_operator_is_cut_out_of_generated_cases(ir, operator, most):
    target = language(ir)

    def holds_operator(case, _=None):
        return operator in target.count_operators(case.program)

    cases = (case for seed in range(100) if holds_operator(case := small_case(ir, seed)))
    for _ in range(3):
        problem = Problem(
            next(cases), case_form(ir, lambda case: target.format_case(case).encode()), holds_operator
        )
        reduce(problem, passes_for(ir).tiers(LIMITS))
        assert target.count_operators(problem.best.program).total() <= most, problem.content.decode()
