import pytest

from difftest.ir.language import IR_NAMES, language
from difftest.oracles.capabilities import Reception, Survey
from difftest.oracles.capabilities.survey import TABLES, case_of_samples

WASM = language("wasm")
# No tool can tell these from the rest, or no program of ours can stand for them.
WITHOUT_SAMPLES = {
    "wasm": {"libc", "embedder"},
    "llvm": {
        "unknown_intrinsics",
        "tokens",
        "math_intrinsics",
        "rare_intrinsics",
        "unlowered_intrinsics",
        "newer_intrinsics",
        "foreign_abi",
        "foreign_layout",
        "foreign_triple",
    },
    "dialect": {"foreign", "foreign-layout"},
}


def features_of(ir, samples):
    program = case_of_samples(ir, samples).program
    language(ir).verify(program)
    return language(ir).features_of(program)


@pytest.mark.parametrize("ir", IR_NAMES)
def test_every_feature_has_samples_that_use_it(ir):
    table = TABLES[ir]
    assert language(ir).features - WITHOUT_SAMPLES[ir] == table.SAMPLES.keys()
    assert features_of(ir, [table.PLAIN]) == set()
    assert features_of(ir, [samples[0] for samples in table.SAMPLES.values()]) == table.SAMPLES.keys()
    for feature, samples in table.SAMPLES.items():
        assert all(feature in features_of(ir, [sample]) for sample in samples), feature


def surveyed(dislikes, reception=Reception.REFUSED):
    runs = []

    def receive(case):
        runs.append(case)
        traits = {"anything", *WASM.features_of(case.program), *WASM.count_operators(case.program)}
        return reception if traits & dislikes else Reception.TAKEN

    survey = Survey("wasm", receive)
    refused, count = survey.refused(WASM.features), len(runs)
    assert (survey.refused(WASM.features), len(runs)) == (refused, count)
    return refused, count


def test_a_tool_that_takes_everything_is_run_twice():
    assert surveyed(set()) == (set(), 2)


def test_a_feature_is_refused_with_those_that_rest_on_it():
    assert surveyed({"simd", "tail_call"})[0] == {"simd", "relaxed_simd", "tail_call"}


@pytest.mark.parametrize("dislike", ["anything", "i32.extend8_s", "i32x4.splat", "return_call", "local.get"])
def test_failing_on_everything_or_on_one_operator_is_no_refusal(dislike):
    assert surveyed({dislike})[0] == set()


def test_breaking_on_a_whole_feature_is_no_refusal():
    assert surveyed({"simd"}, Reception.BROKE)[0] == set()
