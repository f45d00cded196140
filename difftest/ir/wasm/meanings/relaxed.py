"""Relaxed SIMD: each lane is one of a few results. The witness is always the deterministic mode's."""

import operator
from dataclasses import replace

from difftest.ir.numerics import lanes
from difftest.ir.numerics.floats import FloatFormat
from difftest.ir.numerics.integers import ones, saturate_signed, sign_bit, signed, wrap
from difftest.ir.wasm.meanings import floating, integer, vector
from difftest.ir.wasm.meanings.meaning import Function, Meaning, by_cases
from difftest.ir.wasm.meanings.openness import join, lane_of, mask_of, one_of, split
from difftest.model.values import Open, Value, witness


def _relaxed(choices: Function, deterministic: Meaning) -> Meaning:
    return Meaning(choices, choices, can_be_open=True, deterministic=deterministic)


def _relaxed_by_cases(closed: Function, width: int, deterministic: Meaning) -> Meaning:
    return replace(by_cases(closed, width, can_be_open=True), deterministic=deterministic)


def madd(form: FloatFormat, *, negated: bool = False) -> Meaning:
    """Fused or not. The deterministic mode is fused."""
    fma = floating.arithmetic(form, form.fused_multiply_add, 3)
    multiply, add = floating.mul(form), floating.add(form)
    first = floating.neg(form) if negated else integer.SAME_BITS

    def fused(a: Value, b: Value, c: Value) -> Value:
        return fma(first(a), b, c)

    def either(a: Value, b: Value, c: Value) -> Value:
        return one_of(fused(a, b, c), add(multiply(first(a), b), c))

    return _relaxed(either, Meaning(fused, fused, can_be_open=True))


def extremum(form: FloatFormat, strict: Meaning) -> Meaning:
    """With a NaN or with two zeros, either operand will do as well."""

    def passed_on(value: Value) -> Value:
        may_be_nan = form.is_nan(witness(value) | mask_of(value))
        return Open(witness(value), mask_of(value) | form.sign_bit) if may_be_nan else value

    def choices(a: Value, b: Value) -> Value:
        may_be_nan = any(form.is_nan(witness(each) | mask_of(each)) for each in (a, b))
        may_be_zeros = all(form.is_zero(witness(each) & ~mask_of(each)) for each in (a, b))
        return (
            one_of(strict(a, b), passed_on(a), passed_on(b)) if may_be_nan or may_be_zeros else strict(a, b)
        )

    return _relaxed(choices, strict)


def trunc(form: FloatFormat, *, signed: bool) -> Meaning:
    """A NaN or a number out of range may give anything."""
    saturating = floating.trunc_sat(form, 32, signed=signed)

    def closed(a: int) -> Value:
        bits = floating.truncate_exactly(a, form, 32, signed)
        return Open(witness(saturating(a)), ones(32)) if bits is None else bits

    return _relaxed_by_cases(closed, 32, saturating)


def laneselect(width: int) -> Meaning:
    """Selects by each bit, by the lane's top bit, or (as x86's pblendvb does) by each byte's top bit."""

    def spread_top_bits(selector: int, unit: int) -> int:
        return lanes.join([-(part >> unit - 1) for part in lanes.split(selector, unit, width // unit)], unit)

    def choices(a: Value, b: Value, selector: Value) -> Value:
        if isinstance(selector, Open):
            return vector.BITSELECT(a, b, Open(selector.bits, ones(width)))
        selectors = dict.fromkeys((selector, spread_top_bits(selector, width), spread_top_bits(selector, 8)))
        return one_of(*[vector.BITSELECT(a, b, each) for each in selectors])

    return _relaxed(choices, vector.BITSELECT)


def _swizzle(table: Value, indices: Value) -> Value:
    """An index from 16 to 127 gives zero, or wraps around."""

    def pick(index: Value) -> Value:
        shown = witness(index)
        strict = lane_of(table, 8, shown) if shown < 16 else 0
        if isinstance(index, Open):
            return Open(witness(strict), 0xFF)
        return one_of(strict, lane_of(table, 8, shown % 16)) if 16 <= shown < 128 else strict

    return join(map(pick, split(indices, 8)), 8)


SWIZZLE = _relaxed(_swizzle, vector.SWIZZLE)
_Q15MULR_SAT = integer.saturating_s(integer.q15_product, 16)


def _q15mulr(a: int, b: int) -> Value:
    saturated = _Q15MULR_SAT.closed(a, b)
    return one_of(saturated, a) if a == b == sign_bit(16) else saturated


Q15MULR = _relaxed_by_cases(_q15mulr, 16, _Q15MULR_SAT)


def _dot(a: int, b: int, width: int, relaxed: bool) -> Value:
    """Bytes of `b` with the top bit set may be read as unsigned, and then those of `a` too.

    The formal text saturates each pair's sum and the reference interpreter does not, so in both modes a sum
    may saturate, wrap or be exact.
    """
    left, right = lanes.split(a, 8, width // 8), lanes.split(b, 8, width // 8)
    signed_left = [signed(byte, 8) for byte in left]
    readings = [(signed_left, [signed(byte, 8) for byte in right])]
    if relaxed and max(right) >= 0x80:
        readings += [(signed_left, right), (left, right)]
    totals = []
    for reading in readings:
        products = list(map(operator.mul, *reading))
        pairs = list(map(operator.add, products[::2], products[1::2]))
        totals.append(sum(signed(saturate_signed(pair, 16), 16) for pair in pairs))
        totals.append(sum(signed(wrap(pair, 16), 16) for pair in pairs))
        totals.append(sum(pairs))
    return one_of(*[wrap(total, width) for total in totals])


def dot(width: int) -> Meaning:
    deterministic = by_cases(lambda a, b: _dot(a, b, width, relaxed=False), width, can_be_open=True)
    return _relaxed_by_cases(lambda a, b: _dot(a, b, width, relaxed=True), width, deterministic)


def dot_add(width: int) -> Meaning:
    products, add = dot(width), integer.add(width)

    def adding_to(sums: Meaning) -> Function:
        return lambda a, b, c: add(sums(a, b), c)

    strict = adding_to(products.deterministic or products)
    return _relaxed(adding_to(products), Meaning(strict, strict, can_be_open=True))
