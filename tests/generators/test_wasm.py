"""The Wasm generator: its cases are valid, end, and are strong enough to show a fault."""

import itertools
from collections import Counter
from dataclasses import replace
from functools import cache, partial

import pytest

from difftest.generators.profile import Profile
from difftest.generators.wasm import generate, kinds, with_prerequisites
from difftest.generators.wasm.swarm import Swarm
from difftest.ir import wasm
from difftest.model.choices import SeededChoices
from difftest.model.limits import FUZZ_LIMITS
from difftest.model.outcomes import START_STEP, Status
from difftest.model.quirks import Quirk
from difftest.routes.specs import OracleSpec
from tests.generators.byte_choices import ByteChoices

EVERYTHING = Profile(wasm.FEATURES)
NOT_IN_WASMTIME = {"legacy_exceptions", "memory_control", "shared_everything_threads"}
FAULTS = {
    "i32.shr_s": "i32.shr_u",
    "i64.shr_s": "i64.shr_u",
    "i32.div_s": "i32.div_u",
    "i64.rem_s": "i64.rem_u",
    "i32.rotl": "i32.rotr",
    "i32.lt_s": "i32.lt_u",
    "i64.le_u": "i64.lt_u",
    "i32.clz": "i32.ctz",
    "i64.extend_i32_s": "i64.extend_i32_u",
    "i32.load8_s": "i32.load8_u",
    "i32.extend8_s": "i32.extend16_s",
    "f64.min": "f64.max",
    "f32.nearest": "f32.trunc",
    "f64.convert_i64_u": "f64.convert_i64_s",
    "i64.store16": "i64.store32",
    "f32.lt": "f32.le",
}


@cache
def sample(count):
    """Cases, each with its outcome."""
    cases = [generate(SeededChoices("wasm", index), EVERYTHING) for index in range(count)]
    return [(case, wasm.interpret(case, FUZZ_LIMITS, coverage=True)) for case in cases]


def programs(profile, count, *, dense=False):
    seeds = (seed for seed in itertools.count() if Swarm(SeededChoices(seed), profile).is_dense == dense)
    return [generate(SeededChoices(seed), profile) for seed in itertools.islice(seeds, count)]


dense_cases = partial(programs, dense=True)


def executed_share(runs):
    generated = sum(wasm.count_operators(case.program).total() for case, _ in runs)
    return sum(outcome.coverage.instructions for _, outcome in runs) / generated


def inconclusive_share(runs):
    return sum(not all(result.status.is_defined for result in outcome.results) for _, outcome in runs) / len(
        runs
    )


def test_cases_are_valid_and_never_reuse_a_node():
    for case, _ in sample(100):
        wasm.validate(case.program)
        nodes = [node for function in case.program.functions for node in wasm.walk(function.body)]
        assert len(set(nodes)) == len(nodes)


def test_wasmtime_finds_them_valid_too():
    import wasmtime

    config = wasmtime.Config()
    config.wasm_threads = True
    engine = wasmtime.Engine(config)
    for case, _ in sample(100):
        if not wasm.features_of(case.program) & NOT_IN_WASMTIME:
            wasmtime.Module.validate(engine, wasm.encode(case.program))


def test_most_code_runs_and_some_calls_trap():
    runs = sample(100)
    calls = Counter(result.status for _, outcome in runs for result in outcome.calls)
    assert executed_share(runs) > 0.7
    assert inconclusive_share(runs) < 0.03
    assert 0.01 < calls[Status.TRAPPED] / calls.total() < 0.15
    assert sum(outcome.results[START_STEP].status is not Status.RETURNED for _, outcome in runs) < 4


@pytest.mark.parametrize("count", [2, pytest.param(40, marks=pytest.mark.slow)])
def test_every_kind_is_valid_and_ends(count):
    runs = []
    for kind, index in itertools.product(kinds(EVERYTHING), range(count)):
        case = generate(SeededChoices(kind, index), replace(EVERYTHING, kind=kind, size=30 * min(count, 7)))
        wasm.validate(case.program)
        runs.append((case, wasm.interpret(case, FUZZ_LIMITS)))
    assert inconclusive_share(runs) < 0.02


def overlaps(module):
    active = [it for it in module.datas if it.offset and it.offset[0].op.name.endswith(".const")]
    spans = sorted((it.memory, it.offset[0].args[0], len(it.content)) for it in active if not it.offset[1:])
    return any(a[0] == b[0] and a[1] + a[2] > b[1] and b[2] for a, b in itertools.pairwise(spans))


def has_dead_block(module):
    code = (list(wasm.walk(function.body)) for function in module.functions)
    pairs = (pair for nodes in code for pair in itertools.pairwise(nodes))
    return any(first.op.ends_flow and isinstance(second, wasm.Block) for first, second in pairs)


TRAITS = {
    "segments": overlaps,
    "dead_code": has_dead_block,
    "hosts": lambda it: "callback" in it.exported(wasm.ExternKind.FUNC),
    "bottom_types": lambda it: any(
        table.element.heap.startswith("no") for table in it.tables if isinstance(table.element.heap, str)
    ),
    "extremes": lambda it: any(len(it.func_type(each.type).params) > 30 for each in it.functions),
    "dispatch": lambda it: wasm.count_operators(it).keys() >= {"table.grow", "call_indirect"},
    "exception_references": lambda it: any(each.type == wasm.EXNREF for each in it.globals),
}


@pytest.mark.parametrize("kind", TRAITS)
def test_a_kind_has_what_it_is_named_for(kind):
    profile = replace(EVERYTHING, kind=kind)
    assert any(TRAITS[kind](generate(SeededChoices(index), profile).program) for index in range(40))


def test_cases_for_winch_do_without_what_it_lacks():
    spec = OracleSpec.parse("wasmtime@48.0.0:backend=winch")
    profile = Profile(spec.features, 60, spec.oracle.lacking_operators(spec.options), kind="tables")
    texts = [wasm.format_module(generate(SeededChoices(index), profile).program) for index in range(25)]
    assert not any("extern" in text for text in texts)


def test_a_case_keeps_to_any_set_of_features():
    for index in range(150):
        choices = SeededChoices("features", index)
        share = choices.pick((0, 0.5, 0.8))
        features = frozenset(feature for feature in sorted(wasm.FEATURES) if choices.chance(share))
        module = generate(choices, Profile(features, size=100)).program
        wasm.validate(module)
        assert wasm.features_of(module) <= features


@pytest.mark.parametrize("feature", ["gc", "legacy_exceptions", "relaxed_simd"])
def test_a_feature_is_used_once_it_has_its_prerequisites(feature):
    profile = Profile(with_prerequisites([feature]), size=80)
    modules = (generate(SeededChoices(feature, index), profile).program for index in range(200))
    assert any(feature in wasm.features_of(module) for module in modules)


def test_avoided_operators_are_left_out():
    avoid = frozenset({"i32.rotl", "i64.div_s", "f32.min", "i8x16.swizzle", "array.fill", "table.grow"})
    avoid |= {"i32.shr_s"}  # which sign extension would use too
    for index in range(60):
        module = generate(SeededChoices("avoid", index), Profile(wasm.FEATURES, avoid=avoid)).program
        assert not avoid & wasm.count_operators(module).keys()


def test_the_checksum_does_without_an_avoided_operator():
    profile = Profile(wasm.FEATURES, size=60, avoid=frozenset({"i64.rotl"}))
    operators = [wasm.count_operators(case.program) for case in programs(profile, 25)]
    assert not any("i64.rotl" in each for each in operators)
    assert any("i64.rotr" in each for each in operators)


def test_a_case_can_do_without_a_host():
    profile = Profile(wasm.FEATURES, size=60, avoid=frozenset({"import"}))
    assert not any(list(case.program.imports()) for case in programs(profile, 40))


def test_dense_cases_keep_to_their_size_and_packing():
    def sizes(count, **options):
        cases = dense_cases(Profile(wasm.FEATURES, **options), count)
        return sorted(wasm.count_operators(case.program).total() for case in cases)

    assert sizes(21, size=30)[10] < 70
    assert 500 < sizes(5, size=100, packing=20, kind="idioms")[2] < 3300


def test_packed_cases_are_valid_and_run_whole():
    for case in dense_cases(Profile(wasm.FEATURES, packing=6), 12):
        wasm.validate(case.program)
        nodes = [node for function in case.program.functions for node in wasm.walk(function.body)]
        assert len(set(nodes)) == len(nodes)
        outcome = wasm.interpret(case, FUZZ_LIMITS, coverage=True)
        assert all(result.status.is_defined for result in outcome.results)
        assert executed_share([(case, outcome)]) > 0.9


def test_the_same_choices_give_the_same_case():
    for index, (case, _) in enumerate(sample(100)[:10]):
        assert wasm.format_case(generate(SeededChoices("wasm", index), EVERYTHING)) == wasm.format_case(case)


@pytest.mark.parametrize("byte", [b"", b"\x01", b"\x7f", b"\xff", b"\xf0\x0d\xc3"])
def test_any_bytes_give_a_valid_case(byte):
    case = generate(ByteChoices(byte * 2000), EVERYTHING)
    wasm.validate(case.program)
    assert case.calls


@pytest.mark.slow
def test_two_thousand_cases_execute_every_operator():
    runs = sample(2000)
    assert set().union(*(outcome.coverage.operators for _, outcome in runs)) == set(wasm.OPERATORS)
    assert executed_share(runs) > 0.7
    assert inconclusive_share(runs) < 0.03
    sparing = replace(EVERYTHING, quirks=frozenset({Quirk.MIXED_EXCEPTIONS}))
    mixed = [at for at, (case, _) in enumerate(runs) if mixes_exceptions(case)]
    assert mixed and not any(mixes_exceptions(generate(SeededChoices("wasm", at), sparing)) for at in mixed)


def mixes_exceptions(case):
    return {"try", "try_table"} <= wasm.count_operators(case.program).keys()


class Planter(wasm.Rewriter):
    def __init__(self, name):
        self.name = name

    def visit_instr(self, node):
        return [wasm.instr(FAULTS[self.name], *node.args)] if node.op.name == self.name else None


@pytest.mark.slow
def test_half_of_the_cases_that_hold_a_fault_expose_it():
    """A theme is not about its arithmetic, some of which is dead on purpose."""
    held, exposed = Counter(), Counter()
    for index, (case, outcome) in enumerate(sample(600)):
        if Swarm(SeededChoices("wasm", index), EVERYTHING).is_theme:
            continue
        for name in FAULTS.keys() & wasm.count_operators(case.program).keys():
            faulty = replace(case, program=wasm.rewrite_module(Planter(name), case.program))
            held[name] += 1
            exposed[name] += wasm.interpret(faulty, FUZZ_LIMITS).results != outcome.results
    assert all(exposed[name] for name in FAULTS)
    assert exposed.total() / held.total() >= 0.5
