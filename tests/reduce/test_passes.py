import random
from dataclasses import replace

import pytest

from difftest.generators.choices import SeededChoices
from difftest.generators.profile import Profile, generate
from difftest.ir.language import language
from difftest.model.limits import FUZZ_LIMITS
from difftest.reducer.driver import reduce
from difftest.reducer.passes.catalogue import case_form, is_valid, passes_for
from difftest.reducer.problem import Problem

LIMITS = replace(FUZZ_LIMITS, fuel=5000)


def small_case(ir, seed):
    return generate(ir, SeededChoices(seed), Profile(language(ir).features, size=40))


@pytest.mark.parametrize("ir", ["wasm", "llvm"])
@pytest.mark.parametrize(
    "seed", [*range(4), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(4, 100))]
)
def test_passes_leave_the_original_alone_and_mostly_propose_valid_cases(ir, seed):
    case, draw = small_case(ir, seed), random.Random(seed)
    text = language(ir).format_case(case)
    proposals = [propose(case) for tier in passes_for(ir).tiers(LIMITS) for propose in tier]
    candidates = [edits.apply([draw.choice(edits.items)]) for edits in proposals if edits.items]
    assert sum(map(is_valid, candidates)) > len(candidates) / 2
    assert language(ir).format_case(case) == text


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
