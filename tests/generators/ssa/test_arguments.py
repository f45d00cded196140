"""What each parameter is sure to meet, and which results are safe to return."""

from dataclasses import replace
from itertools import islice

import pytest

from difftest.generators.llvm.grammar import grammar_for
from difftest.generators.profile import Profile
from difftest.generators.ssa.arguments import ROWS, ArgumentDrawer
from difftest.generators.ssa.results import can_return
from difftest.generators.ssa.sketch import I32, Function, Role, Sketch, Value, integer
from difftest.generators.ssa.swarm import Swarm
from difftest.generators.ssa.writer import Writer
from difftest.ir.language import language
from difftest.ir.numerics import lanes
from difftest.ir.numerics.floats import F32
from difftest.model.choices import SeededChoices
from difftest.model.limits import FUZZ_LIMITS
from difftest.model.values import Kind, Shape
from difftest.model.verdicts import Agreement
from difftest.routes.route import Route
from difftest.routes.specs import OracleSpec
from difftest.routes.trial import ReferenceRun

FLOAT = Shape(Kind.FLOAT, 32)
PROFILE = Profile(language("llvm").features)


def columns(seed, *shapes, literal=None):
    choices = SeededChoices(seed)
    swarm = Swarm(choices, grammar_for(PROFILE), PROFILE.size)
    writer = Writer(choices, swarm, Sketch(), Function("f", Role.EXPORT))
    for shape in shapes:
        writer.param(shape)
    if literal:
        writer.constant(shapes[0], literal)
    return list(zip(*islice(ArgumentDrawer(choices).rows(writer, ROWS), ROWS), strict=True))


@pytest.mark.parametrize("seed", range(3))
def test_a_parameter_meets_its_extremes_and_the_literals(seed):
    (integers,) = columns(seed, integer(11), literal=300)
    assert {0, 1, 0x7FF, 0x400, 0x3FF, 299, 300, 301} <= set(integers)
    (floats,) = columns(seed, FLOAT)
    assert {0, F32.negate(0), F32.nan, F32.infinity, F32.negate(F32.infinity)} <= set(floats)


def test_every_lane_meets_the_least_integer():
    (vectors,) = columns(0, integer(8, 16))
    assert all(0x80 in lane for lane in zip(*(lanes.split(each, 8, 16) for each in vectors), strict=True))


def test_two_parameters_are_sometimes_equal():
    assert all(any(map(int.__eq__, *columns(seed, I32, I32))) for seed in range(5))


@pytest.mark.parametrize(("floats", "integers"), [(2, 0), (3, 0), (4, 3), (5, 0), (3, 4)])
def test_results_are_refused_just_where_llvm_quiets_a_nan(floats, integers):
    fields = ["float"] * floats + ["i32"] * integers
    struct = f"{{{', '.join(fields)}}}"
    text = f"""
        define {struct} @f(float %x) {{
          %r = insertvalue {struct} zeroinitializer, float %x, {floats - 1}
          ret {struct} %r
        }}
        ; run: @f(0x7fa00001)
    """
    trial = ReferenceRun(language("llvm").parse(text), FUZZ_LIMITS).follow(Route((), OracleSpec("llvmlite")))
    is_intact = trial.verdict.agreement is Agreement.AGREE
    target = grammar_for(replace(PROFILE, quirks=OracleSpec("llvmlite").oracle.quirks))
    assert can_return(target, [Value(FLOAT)] * floats + [Value(I32)] * integers) == is_intact
