import math
import random

import pytest

from difftest.ir.numerics.decimals import format_decimal, parse_decimal
from difftest.ir.numerics.floats import F16, F32, F64, F128, FloatFormat, Rounding

HOST_FORMATS = pytest.mark.parametrize("form", [F16, F32, F64], ids=["f16", "f32", "f64"])


def samples(form, count):
    draw = random.Random(form.width)
    edges = [
        0,
        1,
        form.fraction_mask,
        form.fraction_mask + 1,
        form.one,
        form.infinity - 1,
        form.infinity,
        form.nan,
    ]
    near_one = [
        form.one + draw.randrange(-4 << form.fraction_bits, 4 << form.fraction_bits) for _ in range(count)
    ]
    magnitudes = edges + near_one + [draw.getrandbits(form.width - 1) for _ in range(count)]
    return magnitudes + [form.negate(bits) for bits in magnitudes]


def exact_form(form):
    return FloatFormat(form.width - form.fraction_bits - 1, form.fraction_bits)


@HOST_FORMATS
@pytest.mark.parametrize("operation", ["add", "subtract", "multiply", "divide"])
def test_exact_arithmetic_agrees_with_the_hardware(form, operation):
    exact = exact_form(form)
    values = samples(form, 12)
    for left in values:
        for right in values:
            assert getattr(exact, operation)(left, right) == getattr(form, operation)(left, right)


@HOST_FORMATS
def test_exact_roots_roundings_and_conversions_agree_with_the_hardware(form):
    exact = exact_form(form)
    halves = [form.from_float(number / 2) for number in range(-7, 8)]
    for bits in samples(form, 200) + halves:
        assert exact.square_root(bits) == form.square_root(bits)
        assert exact.truncate(bits) == form.truncate(bits)
        for rounding in Rounding:
            assert exact.round_to_integral(bits, rounding) == form.round_to_integral(bits, rounding)
        for target in (F16, F32, F64):
            assert exact.convert(bits, exact_form(target)) == form.convert(bits, target)
        for number in (bits, -bits, bits >> 11):
            assert exact.from_integer(number) == form.from_integer(number)


@HOST_FORMATS
def test_remainders_agree_with_libm(form):
    for bits in filter(form.is_finite, samples(form, 200)):
        expected = form.from_float(math.fmod(form.to_float(bits), 0.75))
        assert form.remainder(bits, form.from_float(0.75)) == expected


def test_an_integer_near_a_tie_is_rounded_once():
    assert F32.to_float(F32.from_integer(2**60 + 2**36 + 1)) == 2**60 + 2**37


def test_a_fused_multiply_add_keeps_the_low_bits_of_the_product():
    near_one = F64.from_float(1 + 2**-30)
    fused = F64.fused_multiply_add(near_one, near_one, F64.from_float(-1 - 2**-29))
    assert F64.to_float(fused) == 2**-60


def test_the_zeros_are_equal_but_ordered_for_minimum_and_maximum():
    assert F32.compare(0, F32.sign_bit) == 0
    assert F32.minimum(0, F32.sign_bit) == F32.sign_bit
    assert F32.maximum(F32.sign_bit, 0) == 0


def test_a_third_in_quadruple_precision():
    third = F128.divide(F128.one, F128.from_integer(3))
    assert third == 0x3FFD5555555555555555555555555555
    assert F64.to_float(F128.convert(third, F64)) == 1 / 3


@pytest.mark.parametrize("form", [F16, F32, F64, F128])
def test_decimal_text_reads_back(form):
    for bits in filter(form.is_finite, samples(form, 5)):
        assert parse_decimal(format_decimal(bits, form), form) == bits


@pytest.mark.parametrize("text", ["0.1", "-0.0", "100.0", "1.0e+30", "2.5e-10"])
def test_decimal_text_is_short(text):
    assert format_decimal(parse_decimal(text, F32), F32) == text
