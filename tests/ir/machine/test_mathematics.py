"""C's mathematics, against the library of the machine that runs the tests."""

import ctypes
import ctypes.util
import itertools
import math
import random

import pytest

from difftest.ir.machine.intervals import float_ends, interval, is_surely_nan
from difftest.ir.machine.mathematics import C_SIGNATURES, c_function
from difftest.ir.machine.values import may_be
from difftest.ir.numerics.elementary import FUNCTIONS
from difftest.ir.numerics.floats import BF16, F16, F32, F64, F128, X87
from difftest.ir.numerics.integers import wrap
from difftest.model.values import witness

EDGES = [0.0, 0.5, 1.0, 2.0, 3.0, 8.0, 1e-310, 1e-40, 171.7, 1000.0, 1e30, 1e300, math.inf]
NUMBERS = [*EDGES, *(-each for each in EDGES), math.nan]
LIBM = ctypes.CDLL(ctypes.util.find_library("m"))


@pytest.mark.parametrize(
    ("form", "suffix", "c_float"), [(F64, "", ctypes.c_double), (F32, "f", ctypes.c_float)]
)
@pytest.mark.parametrize("name", [name for name, letters in C_SIGNATURES.items() if letters[-2] == ">"])
def test_a_result_allows_the_c_librarys(name, form, suffix, c_float):
    if not hasattr(LIBM, name + suffix):
        pytest.skip("this C library lacks it")
    native, (params, result), draws = (
        getattr(LIBM, name + suffix),
        C_SIGNATURES[name].split(">"),
        random.Random(0),
    )
    types = {"f": c_float, "i": ctypes.c_int, "l": ctypes.c_longlong}
    native.argtypes, native.restype = [types[letter] for letter in params], types[result]
    numbers = NUMBERS + [draws.uniform(-1, 1) * scale for scale in (1, 5, 40) for _ in range(12)]
    cases = list(itertools.product(*(numbers if letter == "f" else [0, 3, -1080] for letter in params[:2])))
    for case in draws.sample(cases, min(len(cases), 500)):
        case = (*case, -1.0)[: len(params)]
        operands = [form.from_float(it) if isinstance(it, float) else wrap(it, 32) for it in case]
        ours, theirs = c_function(name, form)(*operands), native(*case)
        if result != "f":
            assert may_be(ours, wrap(theirs, 32 if result == "i" else 64)), case
        else:
            assert (
                is_surely_nan(ours, form) if math.isnan(theirs) else may_be(ours, form.from_float(theirs))
            ), case
            assert float_ends(ours, form) or math.isnan(theirs), case


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_result_covers_its_operands_intervals(name):
    function, draws = c_function(name, F16), random.Random(name)
    for _ in range(40):
        columns = []
        for _ in C_SIGNATURES[name].partition(">")[0]:
            middle = F16.rank(
                F16.from_float(draws.choice([0, 1, -1, 2, math.pi / 2, -math.pi, draws.uniform(-9, 9)]))
            )
            step = draws.choice([0, 1, 40])
            columns.append([F16.at_rank(middle + step * at) for at in range(-2, 3)])
        result = function(*(interval(it[1], (it[0], it[-1]), F16, ()) for it in columns))
        for chosen in itertools.product(*columns):
            assert may_be(result, witness(function(*chosen))), chosen


def call(name, form, *numbers, **options):
    return c_function(name, form, **options)(*(F64.convert(F64.from_float(it), form) for it in numbers))


@pytest.mark.parametrize("form", [F16, BF16, F32, F64, X87, F128])
@pytest.mark.parametrize(
    ("name", "operands", "expected"),
    [
        ("sin", [-0.0], -0.0),
        ("cos", [0], 1),
        ("log", [1], 0),
        ("log", [0], -math.inf),
        ("exp", [-math.inf], 0),
        ("pow", [math.nan, 0], 1),
        ("pow", [-2, 5], -32),
        ("hypot", [-3, 0], 3),
        ("remainder", [5, 2], 1),
        ("logb", [12], 3),
        ("fdim", [1, 2], 0),
    ],
)
def test_what_c_fixes_is_closed(form, name, operands, expected):
    assert call(name, form, *operands) == F64.convert(F64.from_float(expected), form)


@pytest.mark.parametrize("form", [F32, F64, X87, F128])
def test_only_the_last_places_are_open(form):
    low, high = (F64.to_float(form.convert(end, F64)) for end in float_ends(call("sin", form, 1), form))
    assert low < math.sin(1) < high < low + 1e-6


def test_a_concrete_run_gets_plain_numbers():
    assert call("sincos", F64, 1, concrete=True) == tuple(map(F64.from_float, (math.sin(1), math.cos(1))))
    assert call("modf", F64, -2.5, concrete=True) == tuple(map(F64.from_float, (-0.5, -2)))
    assert call("frexp", F64, 12, concrete=True) == (F64.from_float(0.75), 4)
