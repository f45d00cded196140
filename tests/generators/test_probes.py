import pytest

from difftest.generators.probes import Reception, Survey
from difftest.generators.probes.survey import probe_case, probes_of
from difftest.ir.language import IR_NAMES, language

WASM = language("wasm")
# No tool can tell these from the rest, or no program of ours can stand for them.
WITHOUT_PROBES = {"wasm": {"libc"}, "llvm": {"unknown_intrinsics"}, "dialect": {"foreign"}}


def features_of(ir, probes):
    program = probe_case(ir, probes).program
    language(ir).verify(program)
    return language(ir).features_of(program)


@pytest.mark.parametrize("ir", IR_NAMES)
def test_every_feature_has_probes_that_use_it(ir):
    table = probes_of(ir)
    assert language(ir).features - WITHOUT_PROBES[ir] == table.PROBES.keys()
    assert features_of(ir, [table.PLAIN]) == set()
    assert features_of(ir, [probes[0] for probes in table.PROBES.values()]) == table.PROBES.keys()
    for feature, probes in table.PROBES.items():
        assert all(feature in features_of(ir, [probe]) for probe in probes), feature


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
