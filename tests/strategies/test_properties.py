"""What holds of every generated case. A failure comes out reduced."""

import random
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, seed, settings

import difftest
from difftest.api.cases import case_of
from difftest.ir import wasm
from difftest.ir.language import language
from difftest.lowerings.lowering import DIRECTIONS, lowering
from difftest.model.limits import FUZZ_LIMITS
from difftest.reducer.passes.catalogue import is_valid, passes_for

STRATEGIES = {
    "wasm": difftest.wasm_modules,
    "llvm": difftest.llvm_functions,
    "dialect": difftest.dialect_modules,
}
WASM_2 = {"simd", "multi_value", "bulk_memory", "sign_extension", "saturating_float_to_int"}


@pytest.fixture(params=[5, pytest.param(200, marks=pytest.mark.slow)])
def for_all(request):
    """Checks the decorated function at once."""

    def decorator(ir, features="all", size=60):
        quiet = settings(
            max_examples=request.param,
            database=None,
            deadline=None,
            suppress_health_check=[HealthCheck.too_slow],
        )
        cases = given(STRATEGIES[ir](features=features, size=size))
        return lambda check: seed(request.node.name)(quiet(cases(check)))()

    return decorator


def assert_is_read_back(case, read):
    """Reading Wasm may add a block's type to the module's types, so the first text need not come back."""
    assert (read.operators, read.calls) == (case.operators, case.calls)
    assert read == (difftest.load(str(read)) if case.ir == "wasm" else case)
    difftest.assert_equivalent(case, read)


@pytest.mark.parametrize("ir", STRATEGIES)
def test_what_is_printed_is_read_back(for_all, ir):
    @for_all(ir)
    def check(case):
        assert_is_read_back(case, difftest.load(str(case)))


def test_what_is_encoded_is_decoded(for_all):
    @for_all("wasm")
    def check(case):
        data = wasm.encode(case_of(case).program)
        assert wasm.encode(wasm.decode(data)) == data
        assert_is_read_back(case, difftest.load(data, calls=case.calls))


@pytest.mark.parametrize(("source", "target"), DIRECTIONS)
def test_a_lowering_keeps_the_meaning_and_leaves_its_input_alone(for_all, source, target):
    verdicts = []

    @for_all(source, lowering(source, target).features)
    def check(case):
        case = difftest.load(case, calls=case.calls[:20])
        text, comparison = str(case), difftest.compare(case, via=target)
        assert comparison.verdict != "diverge", str(comparison)
        assert str(case) == text
        if comparison and target == "wasm":
            assert wasm.features_of(difftest.lower(case, target).program) <= WASM_2 | {"libc"}
        verdicts.append(comparison.verdict)

    assert verdicts.count("agree") >= 0.8 * len(verdicts)


@pytest.mark.parametrize("ir", STRATEGIES)
def test_reduction_passes_leave_the_original_alone_and_mostly_propose_valid_cases(for_all, ir):
    @for_all(ir, size=30)
    def check(case):
        original, text = case_of(case), str(case)
        tiers, draw = passes_for(ir).tiers(replace(FUZZ_LIMITS, fuel=5000)), random.Random(text)
        proposals = [propose(original) for tier in tiers for propose in tier]
        candidates = [edits.apply([draw.choice(edits.items)]) for edits in proposals if edits.items]
        valid = [candidate for candidate in candidates if candidate and is_valid(candidate)]
        assert len(valid) > len(candidates) / 2
        assert str(case) == text
        language(ir).verify(language(ir).parse(language(ir).format_case(draw.choice(valid))).program)
