"""Each fast-math flag must allow what its rewrites give, and little else."""

import itertools
import random

import pytest

from difftest.ir.machine.casts import conversion
from difftest.ir.machine.fast_math import FLUSHING
from difftest.ir.machine.floats import float_comparison, float_operation
from difftest.ir.machine.intervals import float_class, float_ends, interval, possible_classes
from difftest.ir.machine.scalars import to_bits
from difftest.ir.machine.stops import Undetermined
from difftest.ir.machine.values import is_poison, mask_of, may_be, may_be_poison, undef
from difftest.ir.numerics.floats import F16, F32
from difftest.model.values import Kind, Shape, witness

HALF, FLOAT, BYTE = Shape(Kind.FLOAT, 16), Shape(Kind.FLOAT, 32), Shape(Kind.INT, 8)
FLAGS = ["nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc", "fast"]
ON_INTERVALS = {
    **{
        name: (float_operation(name, F16), 2)
        for name in ("fadd", "fsub", "fmul", "fdiv", "frem", "copysign", "minnum", "maximum", "minimumnum")
    },
    **{name: (float_operation(name, F16), 1) for name in ("fneg", "fabs", "sqrt", "floor", "round")},
    **{name: (float_operation(name, F16), 3) for name in ("fma", "fmuladd")},
    **{name: (float_comparison(name, F16), 2) for name in ("oeq", "one", "ult", "oge", "uno")},
    **{name: (conversion(name, HALF, BYTE), 1) for name in ("fptosi", "fptoui", "fptosi.sat")},
    **{flag: (float_operation("fdiv", F16, frozenset([flag])), 2) for flag in ("nnan", "ninf", "nsz")},
    "fpext": (conversion("fpext", HALF, FLOAT), 1),
    "ninf fcmp": (float_comparison("olt", F16, frozenset(["ninf"])), 2),
}


def under(flags, name, *operands):
    return float_operation(name, F32, frozenset(flags.split()))(*operands)


def numbers(*values):
    return [F32.from_float(value) for value in values]


@pytest.mark.parametrize("name", ON_INTERVALS)
def test_a_result_covers_every_point_of_its_operands_intervals(name):
    (operation, arity), draws = ON_INTERVALS[name], random.Random(name)

    def points():
        middle = draws.choice([0, F16.one, F16.infinity, 0x5800, 0x4000, draws.randrange(F16.infinity)])
        start = middle * draws.choice([1, -1]) - draws.randrange(4)
        ranks = range(start, start + draws.choice([1, 3, 7 if arity < 3 else 2]))
        return [F16.at_rank(max(~F16.infinity, min(rank, F16.infinity))) for rank in ranks]

    for _ in range(120):
        columns = [points() for _ in range(arity)]
        result = operation(*(interval(draws.choice(it), (it[0], it[-1]), F16, ()) for it in columns))
        for chosen in itertools.product(*columns):
            actual = operation(*chosen)
            assert may_be_poison(result) if is_poison(actual) else may_be(result, witness(actual)), columns


@pytest.mark.parametrize("ends", [(0x3BFD, 0x3C02), (0x8003, 0x0005), (0xC001, 0xBFFE), (0xFC00, 0x8000)])
def test_an_interval_leaves_the_machine_as_the_same_set(ends):
    value = interval(ends[0], ends, F16, ())
    plain = to_bits(HALF, value)
    inside = {F16.at_rank(rank) for rank in range(F16.rank(ends[0]), F16.rank(ends[1]) + 1)}
    near = {bits ^ 1 << place for bits in sorted(inside)[::97] + list(ends) for place in range(16)}
    assert all(plain.allows(bits) == (bits in inside) for bits in near)
    assert float_ends(plain, F16) == ends
    assert possible_classes(plain, F16) == sum({float_class(bits, F16) for bits in inside})


@pytest.mark.parametrize("flag", FLAGS)
@pytest.mark.parametrize(("name", "other"), [("fadd", "fsub"), ("fmul", "fdiv"), ("fdiv", "fmul")])
def test_no_flag_allows_another_operation(flag, name, other):
    operands = numbers(1.1, 2.3)
    result = under(flag, name, *operands)
    assert may_be(result, under("", name, *operands))
    assert not may_be(result, under("", other, *operands))
    assert float_comparison("ogt", F32)(result, 0) == 1


def draw_number(draws):
    ordinary = draws.uniform(-4, 4) * 10.0 ** draws.choice([0, 0, 0, 3, -3, 9, 20, -20, 37, -40])
    return F32.from_float(draws.choice([ordinary] * 6 + [0.0, 1.0, -1.0, float("inf")]))


class Number:
    def __init__(self, value, flags):
        self.value, self.flags = value, flags

    def apply(self, name, *others):
        return Number(under(self.flags, name, self.value, *(it.value for it in others)), self.flags)

    def __add__(self, other):
        return self.apply("fadd", other)

    def __sub__(self, other):
        return self.apply("fsub", other)

    def __mul__(self, other):
        return self.apply("fmul", other)

    def __truediv__(self, other):
        return self.apply("fdiv", other)

    def __neg__(self):
        return self.apply("fneg")


ONE = Number(F32.one, "")
REWRITES = {
    "fusing": ("contract", lambda a, b, c, d: (a * b + c, a.apply("fma", b, c))),
    "fusing a negated product": ("contract", lambda a, b, c, d: (-(a * b) - c, (-a).apply("fma", b, -c))),
    "fusing one of two": ("contract", lambda a, b, c, d: (a * b - a * b, a.apply("fma", b, -(a * b)))),
    "a reciprocal": ("arcp", lambda a, b, c, d: (a / b, a * (ONE / b))),
    "an inverted divisor": ("arcp", lambda a, b, c, d: (a / (b / c), a * (c / b))),
    "a sum": ("reassoc", lambda a, b, c, d: (a + b + c + d, (d + b) + (c + a))),
    "a cancelled term": ("reassoc", lambda a, b, c, d: (a + b + c - b, a + c)),
    "a product": ("reassoc", lambda a, b, c, d: (a * b * c * d, (a * d) * (b * c))),
    "a cancelled factor": ("reassoc", lambda a, b, c, d: (a / b * b, a)),
    "a quotient": ("reassoc", lambda a, b, c, d: (a / b / c * d, (a * d) / (b * c))),
    "distribution": ("reassoc", lambda a, b, c, d: ((a - b) * c + d, a * c + (d - b * c))),
    "a factor": ("reassoc", lambda a, b, c, d: (a * c - b * c, (a - b) * c)),
    "a common divisor": ("reassoc", lambda a, b, c, d: (a / (c + d) + b / (c + d), (a + b) / (d + c))),
    "a negated sum": ("reassoc", lambda a, b, c, d: (-(a + b) + c + a, c - b)),
    "roots": ("reassoc", lambda a, b, c, d: (a.apply("sqrt") * b.apply("sqrt"), (a * b).apply("sqrt"))),
}


@pytest.mark.parametrize("name", REWRITES)
def test_a_flag_allows_its_rewrites(name):
    (flags, sides), draws, narrow = REWRITES[name], random.Random(name), 0
    for _ in range(400):
        operands = [draw_number(draws) for _ in range(4)]
        operands[1] = draws.choice([operands[1]] * 3 + [operands[0], operands[0] ^ F32.sign_bit])
        allowed = sides(*(Number(bits, flags) for bits in operands))[0].value
        rewritten = sides(*(Number(bits, "") for bits in operands))[1].value
        assert may_be(allowed, witness(rewritten)), [F32.to_float(bits) for bits in operands]
        narrow += float_ends(allowed, F32) is not None
    assert narrow > 20


def test_a_long_sum_stays_near_its_value():
    total = 0
    for term in numbers(*(1 / n for n in range(1, 201))):
        total = under("fast", "fadd", total, term)
    low, high = map(F32.to_float, float_ends(total, F32))
    assert 5.87 < low < 5.878031 < high < 5.88
    assert conversion("fptosi", FLOAT, BYTE)(total) == 5


def test_nsz_frees_only_the_sign_of_a_zero():
    one, two = numbers(1, 2)
    assert under("nsz", "fadd", one, one) == two
    assert mask_of(under("nsz", "fsub", one, one)) == mask_of(under("nsz", "fdiv", one, 0)) == F32.sign_bit


def test_a_promise_that_some_choice_breaks_may_give_poison():
    assert may_be_poison(under("nnan", "fadd", undef(32), F32.one))
    huge, small = numbers(1e38, 1e-38)
    assert may_be_poison(under("reassoc ninf", "fmul", huge, small))
    assert under("ninf", "fmul", huge, F32.one) == huge


def test_flushing_leaves_open_only_what_meets_a_subnormal():
    assert under(FLUSHING, "fmul", *numbers(2, 3)) == F32.from_float(6)
    for operands in numbers(1e-40, 1e30), numbers(1e-20, 1e-20):
        with pytest.raises(Undetermined):
            under(FLUSHING, "fmul", *operands)
