"""Whatever the open bits of the operands turn out to be, an open result must allow what comes of them."""

import itertools
import random

import pytest

from difftest.ir.machine.casts import cast_operation, conversion
from difftest.ir.machine.floats import float_comparison, float_operation
from difftest.ir.machine.frozen import freeze
from difftest.ir.machine.integers import integer_comparison, integer_operation
from difftest.ir.machine.scalars import select
from difftest.ir.machine.stops import Undefined, Undetermined
from difftest.ir.machine.values import Witnesses, decide, is_poison, pack, poison, undef, unpack
from difftest.ir.numerics.floats import F16, F32
from difftest.model.values import Kind, Open, Shape, witness

NSW, NUW = frozenset({"nsw"}), frozenset({"nuw"})
PLAIN = [
    "add",
    "sub",
    "mul",
    "and",
    "or",
    "xor",
    "shl",
    "lshr",
    "ashr",
    "udiv",
    "sdiv",
    "srem",
    "smin",
    "uadd.sat",
]
ON_BYTES = {
    **{name: (integer_operation(name, 8), 2) for name in PLAIN},
    **{name: (integer_comparison(name, 8), 2) for name in ("eq", "ne", "slt", "sge", "ult", "ugt")},
    **{name: (integer_operation(name, 8), 1) for name in ("bitreverse", "ctlz", "abs")},
    "add nsw": (integer_operation("add", 8, NSW), 2),
    "shl nuw": (integer_operation("shl", 8, NUW), 2),
    "fshl": (integer_operation("fshl", 8), 3),
    "sext": (cast_operation("sext", 8, 12), 1),
    "trunc": (cast_operation("trunc", 8, 3), 1),
    "select": (lambda c, a, b: select(cast_operation("trunc", 8, 1)(c), a, b, 8), 3),
}
ON_HALVES = {
    **{
        name: (float_operation(name, F16), 2)
        for name in ("fadd", "fdiv", "copysign", "minnum", "maximum", "maximumnum")
    },
    **{name: (float_operation(name, F16), 1) for name in ("fneg", "fabs", "sqrt", "floor")},
    **{name: (float_comparison(name, F16), 2) for name in ("oeq", "ult", "uno")},
    "fpext": (conversion("fpext", Shape(Kind.FLOAT, 16), Shape(Kind.FLOAT, 32)), 1),
    "fptosi.sat": (conversion("fptosi.sat", Shape(Kind.FLOAT, 16), Shape(Kind.INT, 8)), 1),
}
HALVES = [0, 1, F16.one, F16.infinity, F16.nan, F16.nan | 1, F16.infinity | 1, F16.sign_bit]


def completions(value):
    if isinstance(value, int):
        return [value]
    places = [1 << bit for bit in range(value.mask.bit_length()) if value.mask >> bit & 1]
    return [value.bits ^ sum(flips) for flips in itertools.product(*((0, place) for place in places))]


def check_soundness(operation, arity, draw):
    for _ in range(150):
        operands = [draw() for _ in range(arity)]
        try:
            result = operation(*operands)
        except (Undefined, Undetermined):
            continue
        for closed in itertools.product(*map(completions, operands)):
            actual = operation(*closed)
            if is_poison(actual):
                assert isinstance(result, Open) and result.mask & result.mask + 1 == 0, (operands, closed)
            elif isinstance(result, int):
                assert actual == result, (operands, closed)
            else:
                assert result.allows(witness(actual)), (operands, closed)
                assert isinstance(actual, int) or not actual.mask & ~result.mask, (operands, closed)


def opened(bits, places, draws):
    mask = sum(1 << place for place in draws.sample(places, draws.choice([0, 1, 2])))
    return Open(bits, mask) if mask else bits


@pytest.mark.parametrize("name", ON_BYTES)
def test_integer_results_cover_every_execution(name):
    draws = random.Random(name)
    check_soundness(
        *ON_BYTES[name],
        lambda: opened(draws.choice([draws.randrange(256), draws.randrange(8)]), range(8), draws),
    )


@pytest.mark.parametrize("name", ON_HALVES)
def test_float_results_cover_every_execution(name):
    draws = random.Random(name)
    check_soundness(*ON_HALVES[name], lambda: opened(draws.choice(HALVES), [0, 9, 10, 15], draws))


def test_a_fresh_nan_has_only_its_sign_open():
    nan = float_operation("fdiv", F32)(0, 0)
    assert nan == Open(F32.nan, F32.sign_bit)
    assert float_operation("fmul", F32)(nan, F32.one) == nan
    assert float_operation("fabs", F32)(nan) == F32.nan


def test_a_signalling_nan_may_come_out_as_it_is_and_is_still_a_nan():
    signalling = F32.infinity | 5
    result = float_operation("fmul", F32)(signalling, F32.one)
    assert result.allows(signalling) and result.allows(F32.nan | 77)
    assert not result.allows(F32.infinity) and not result.allows(F32.infinity | 4)
    moved, _ = unpack(pack([result, 3], 32), 32, 2)
    assert float_comparison("uno", F32)(float_operation("fneg", F32)(moved), 0) == 1


def test_masks_close_what_they_cut_away():
    assert integer_operation("and", 8)(Open(0x81, 0x80), 0x0F) == 1
    assert integer_operation("shl", 8)(Open(0x81, 0x80), 1) == 2
    assert integer_comparison("ult", 8)(Open(1, 0x03), 4) == 1


def test_poison_stays_in_its_lane_until_a_cast_mixes_lanes():
    packed = pack([1, poison(8), 3, 4], 8)
    assert unpack(packed, 8, 4) == (1, poison(8), 3, 4)
    assert unpack(packed, 16, 2) == (poison(16), 0x0403)
    assert integer_operation("and", 8)(poison(8), 0) == poison(8)


@pytest.mark.parametrize(
    ("value", "stop"),
    [(poison(1), Undefined), (undef(1), Undefined), (freeze(poison(1), Witnesses()), Undetermined)],
)
def test_a_branch_needs_a_closed_value(value, stop):
    with pytest.raises(stop):
        decide(value, "branch on")
