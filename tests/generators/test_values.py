import pytest

from difftest.generators.values import (
    Literal,
    ValuePool,
    boundary_calls,
    boundary_value,
    palette,
    related_value,
    special_value,
)
from difftest.ir.numerics.floats import FORMAT_OF_WIDTH
from difftest.model.choices import SeededChoices
from difftest.model.values import Kind, Shape, Signature
from tests.generators.byte_choices import ByteChoices

I32 = Shape(Kind.INT, 32)
SHAPES = [
    *(Shape(Kind.INT, width) for width in (1, 2, 11, 64, 200)),
    *(Shape(Kind.FLOAT, width) for width in FORMAT_OF_WIDTH),
    Shape(Kind.INT, 7, 3),
    Shape(Kind.FLOAT, 16, 4),
    Shape(Kind.UNTYPED_VECTOR, 128),
]


def drawn(shape, count=600):
    choices = SeededChoices("values")
    return {boundary_value(choices, shape) for _ in range(count)}


def test_values_fit_their_shape():
    choices = SeededChoices("fit")
    pool = ValuePool(choices)
    for shape in SHAPES * 300:
        bits = pool.literal(shape)
        assert 0 <= bits < 1 << shape.bits
        assert 0 <= related_value(choices, shape, bits) < 1 << shape.bits


@pytest.mark.parametrize("width", [2, 11, 64, 200])
def test_integers_reach_their_limits(width):
    top = 1 << width - 1
    assert drawn(Shape(Kind.INT, width)) >= {0, 1, top, top - 1, 2 * top - 1}


@pytest.mark.parametrize("form", FORMAT_OF_WIDTH.values(), ids=FORMAT_OF_WIDTH)
def test_floats_reach_their_special_values(form):
    values = drawn(Shape(Kind.FLOAT, form.width))
    assert values >= {0, form.sign_bit, form.one, form.infinity, form.nan}
    assert any(map(form.is_signalling, values))


def test_references_and_addresses_are_null():
    assert drawn(Shape(Kind.REFERENCE, 0)) == drawn(Shape(Kind.ADDRESS, 64)) == {0}


def test_the_simplest_value_is_zero():
    assert {boundary_value(ByteChoices(b""), shape) for shape in SHAPES} == {0}


def test_arguments_meet_the_literals_and_each_other():
    exports = {"f": Signature((I32, I32), ()), "g": Signature((), ())}
    calls = boundary_calls(SeededChoices(1), exports, [Literal(I32, 123456)], count=100)
    pairs = [call.args for call in calls if call.function == "f"]
    assert (len(pairs), len(calls)) == (100, 101)
    assert {first for first, _ in pairs} >= {123455, 123456, 123457}
    assert sum(first == second for first, second in pairs) >= 10


@pytest.mark.parametrize("lane", [Shape(Kind.INT, 8), Shape(Kind.INT, 64), Shape(Kind.FLOAT, 32)])
def test_a_palette_has_both_signs_and_mostly_a_zero(lane):
    palettes = [palette(SeededChoices(seed), lane, 8) for seed in range(40)]
    for values in palettes:
        assert len(values) == 8
        assert {value >> lane.bits - 1 for value in values} == {0, 1}
    assert sum(0 in values for values in palettes) > 20


def test_special_values_are_often_powers_of_two():
    choices = SeededChoices("special")
    values = [special_value(choices, Shape(Kind.INT, 32)) for _ in range(200)]
    assert sum(value.bit_count() == 1 for value in values) > 60
    assert {0, 0xFFFFFFFF, 0x80000000} <= set(values)
