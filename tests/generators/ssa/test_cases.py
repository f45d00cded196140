"""What holds for the cases of both SSA generators."""

import subprocess
from collections import Counter
from dataclasses import replace
from functools import cache

import pytest

from difftest.generators.dialect import structured
from difftest.generators.profile import Profile, generate, kinds_of
from difftest.ir.graphs import Dominators, reverse_postorder
from difftest.ir.language import language
from difftest.ir.llvm.features import MINI_FEATURES, features_of_release
from difftest.model.choices import SeededChoices
from difftest.model.limits import FUZZ_LIMITS
from difftest.model.outcomes import Status
from difftest.model.values import Kind, Open
from tests.generators.byte_choices import ByteChoices
from tests.support import needs, program

IRS = ("llvm", "dialect")


def sketched(ir, choices, profile):
    """The dialect IR also has kinds of its own, which are no sketches."""
    kinds = [(kind, weight) for kind, weight in kinds_of(ir, profile).items() if kind not in structured.KINDS]
    return generate(ir, choices, replace(profile, kind=choices.weighted(kinds)))


def cases(ir, count, features=None, avoid=(), size=80):
    profile = Profile(
        language(ir).features if features is None else frozenset(features), size, frozenset(avoid)
    )
    return (sketched(ir, SeededChoices(ir, seed), profile) for seed in range(count))


@cache
def usual_cases(ir):
    return list(cases(ir, 50))


def operators(ir, some_cases):
    return sum((language(ir).count_operators(case.program) for case in some_cases), Counter())


def run_defined(case):
    """Checks that the case is valid and fully defined, and gives its coverage."""
    ir = language(case.ir)
    ir.verify(case.program)
    outcome, exports = ir.interpret(case, FUZZ_LIMITS, coverage=True), ir.exports(case.program)
    assert [result.status for result in outcome.calls] == [Status.RETURNED] * len(case.calls)
    for call, result in zip(case.calls, outcome.calls, strict=True):
        for value, shape in zip(result.values, exports[call.function].results, strict=True):
            assert not isinstance(value, Open) or (shape.kind is Kind.FLOAT and not value.poison)
    return outcome.coverage


@pytest.mark.parametrize("ir", IRS)
def test_cases_are_defined_and_mostly_executed(ir):
    executed = sum(run_defined(case).instructions for case in usual_cases(ir))
    assert executed >= 0.85 * operators(ir, usual_cases(ir)).total()


@pytest.mark.parametrize(
    ("ir", "features"),
    [
        ("llvm", ()),
        ("llvm", MINI_FEATURES),
        ("llvm", features_of_release(14)),
        ("dialect", ()),
        ("dialect", ("scf", "floats")),
        ("dialect", ("cf", "memref", "index")),
    ],
    ids=["llvm-bare", "llvm-mini", "llvm-14", "arith", "scf", "cf"],
)
def test_cases_keep_to_their_features(ir, features):
    for case in cases(ir, 10, features):
        assert language(ir).features_of(case.program) <= set(features)
        run_defined(case)


@pytest.mark.parametrize(
    ("ir", "avoid"),
    [
        ("llvm", {"sdiv", "urem", "sext", "switch", "llvm.fshl", "llvm.smax"}),
        ("dialect", {"arith.extsi", "arith.trunci", "arith.remui", "cf.switch", "scf.while"}),
    ],
)
def test_avoided_operators_are_left_out(ir, avoid):
    assert len(avoid & operators(ir, usual_cases(ir)).keys()) >= 3
    assert avoid.isdisjoint(operators(ir, cases(ir, 25, avoid=avoid)))


@pytest.mark.parametrize("ir", IRS)
def test_a_case_depends_only_on_its_choices(ir):
    texts = [list(map(language(ir).format_case, some)) for some in (cases(ir, 6), usual_cases(ir)[:6])]
    assert texts[0] == texts[1]


@pytest.mark.parametrize("ir", IRS)
@pytest.mark.parametrize("data", [b"", b"\xff" * 300, b"\x80" * 3000, bytes(range(256)) * 8], ids=len)
def test_any_bytes_give_a_case(ir, data):
    run_defined(sketched(ir, ByteChoices(data), Profile(language(ir).features, 40)))


def is_irreducible(function):
    order = reverse_postorder(function.entry, lambda block: block.successors)
    dominators = Dominators(function.entry, lambda block: block.successors)
    return any(
        order.index(target) <= position and not dominators.dominates(target, block)
        for position, block in enumerate(order)
        for target in block.successors
    )


def test_some_control_flow_is_irreducible():
    profile = Profile(language("llvm").features, kind="branches.any")
    programs = (generate("llvm", SeededChoices(seed), profile).program for seed in range(50))
    functions = (function for each in programs for function in each.functions.values())
    assert any(is_irreducible(function) for function in functions if function.blocks)


@needs("mlir-opt")
def test_mlir_opt_accepts_dialect_cases():
    text = "\n// -----\n".join(
        language("dialect").format_program(case.program) for case in usual_cases("dialect")
    )
    done = subprocess.run(
        [program("mlir-opt"), "--split-input-file"], input=text, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.slow
@pytest.mark.parametrize("ir", IRS)
def test_cases_are_defined_under_any_profile(ir):
    for seed in range(1000):
        choices = SeededChoices("profile", seed)
        share = choices.pick((0.3, 0.7, 1))
        features = frozenset(name for name in sorted(language(ir).features) if choices.chance(share))
        avoid = frozenset(choices.sample(sorted(language(ir).operators), choices.pick((0, 3, 40))))
        case = sketched(ir, choices, Profile(features, avoid=avoid))
        assert language(ir).features_of(case.program) <= features
        run_defined(case)
