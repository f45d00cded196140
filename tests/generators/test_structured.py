"""The dialect IR's cases with loop nests, maps, parallel loops, regions, vectors, tensors and buffers."""

import pytest

from difftest.generators.dialect.structured import KINDS
from difftest.generators.profile import Profile, generate, kinds_of
from difftest.ir import dialect
from difftest.ir.dialect.language import LANGUAGE
from difftest.model.choices import SeededChoices
from difftest.model.limits import FUZZ_LIMITS
from difftest.model.outcomes import Status
from difftest.model.verdicts import Agreement
from difftest.routes.route import plan_route
from difftest.routes.specs import OracleSpec
from difftest.routes.trial import ReferenceRun
from tests.generators.byte_choices import ByteChoices
from tests.ir.dialect.tools import mlir_opt, normalised
from tests.support import needs

SEPARATOR = "// -----\n"


def cases(kind, count):
    profile = Profile(LANGUAGE.features, 60, kind=kind)
    return [generate("dialect", SeededChoices(kind, seed), profile) for seed in range(count)]


def assert_defined(case):
    LANGUAGE.verify(case.program)
    assert {result.status for result in LANGUAGE.interpret(case, FUZZ_LIMITS).calls} == {Status.RETURNED}


@pytest.mark.parametrize("kind", KINDS)
def test_cases_are_valid_and_defined(kind):
    profile = Profile(LANGUAGE.features, 1, kind=kind)
    for case in (
        *cases(kind, 2),
        *(generate("dialect", ByteChoices(it), profile) for it in (b"", b"\xff" * 200)),
    ):
        assert_defined(case)


def test_a_tool_gets_no_kind_that_it_lacks_the_dialects_for():
    kinds = kinds_of("dialect", Profile(frozenset({"scf", "index", "memref", "vector", "vectors"})))
    assert kinds.keys() & KINDS.keys() == {"regions", "regions.buffers"}


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_the_lowering_keeps_their_meaning(kind):
    route = plan_route("dialect", OracleSpec("interp-llvm"), ["llvm"])
    for case in cases(kind, 12):
        assert_defined(case)
        assert ReferenceRun(case, FUZZ_LIMITS).follow(route).verdict.agreement is Agreement.AGREE


@pytest.mark.slow
@needs("mlir-opt")
def test_mlir_opt_accepts_a_thousand_modules_and_we_read_what_it_prints():
    drawn = [case for kind in KINDS for case in cases(kind, 10)]
    profile = Profile(LANGUAGE.features)
    drawn += (generate("dialect", SeededChoices("any", seed), profile) for seed in range(1000 - len(drawn)))
    texts = [dialect.format_module(case.program) for case in drawn]
    printed = normalised(SEPARATOR.join(texts), "--split-input-file").split(SEPARATOR)
    assert len(printed) == 1000
    for text in printed:
        dialect.verify(dialect.parse_module(text))


@pytest.mark.slow
@needs("mlir-opt")
@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("nests.perfect", "affine-loop-tile"),
        ("nests.forwarding", "affine-scalrep"),
        ("ranks.shapes", "canonicalize"),
        ("linalg.fusion", "linalg-fuse-elementwise-ops"),
    ],
)
def test_a_pass_changes_most_cases_of_its_kind(kind, name):
    text = SEPARATOR.join(dialect.format_module(case.program) for case in cases(kind, 30))
    before, after = (
        mlir_opt(text, "--split-input-file", *it).stdout.split(SEPARATOR) for it in ([], [f"--{name}"])
    )
    assert sum(old != new for old, new in zip(before, after, strict=True)) > 15
