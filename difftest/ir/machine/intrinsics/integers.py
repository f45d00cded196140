"""The intrinsics on integers."""

import math
from fractions import Fraction

from difftest.ir.machine.integers import integer_operation, overflow_test
from difftest.ir.machine.intrinsics.rows import rows
from difftest.ir.machine.sites import Function, Site, by_lane, pair, uniform
from difftest.ir.machine.values import derived, is_poison, lift, maybe_poison, one_of, poison
from difftest.ir.numerics.integers import (
    fits_signed,
    fits_unsigned,
    ones,
    saturate_signed,
    saturate_unsigned,
    sign_bit,
    signed,
    wrap,
)
from difftest.model.values import Value, witness


@by_lane
def _with_edge(site: Site) -> Function:
    """The literal says whether the result is poison for zero, or for the least integer."""
    return integer_operation(site.name, site.width, frozenset(["poison"] if site.literals[0] else []))


@by_lane
def _three_way(site: Site) -> Function:
    width, flip = site.result.lane_bits, sign_bit(site.width) if site.name == "scmp" else 0
    return lift(lambda a, b: wrap((a ^ flip > b ^ flip) - (a ^ flip < b ^ flip), width), width)


@by_lane
def _fixed_point(site: Site) -> Function:
    """The literal counts the bits after the point. An inexact result may be rounded either way.

    LangRef calls an overflow undefined, but LLVM speculates these and folds them by wrapping.
    """
    width, (scale,), is_signed = site.width, site.literals, site.name[0] == "s"
    saturate, divides = saturate_signed if is_signed else saturate_unsigned, "div" in site.name
    fits, saturates = fits_signed if is_signed else fits_unsigned, site.name.endswith(".sat")
    check_divisor = integer_operation("udiv", width)

    def ends(*operands: int) -> tuple[int, int]:
        a, b = (signed(bits, width) if is_signed else bits for bits in operands)
        exact = Fraction(a << scale, b) if divides else Fraction(a * b, 1 << scale)
        return math.floor(exact), math.ceil(exact)

    def fitted(number: int) -> int:
        return saturate(number, width) if saturates else wrap(number, width)

    def operation(left: Value, right: Value) -> Value:
        if divides:
            check_divisor(0, right)
        if is_poison(left) or is_poison(right):
            return poison(width)
        both, is_closed = (
            ends(witness(left), witness(right)),
            isinstance(left, int) and isinstance(right, int),
        )
        if not saturates and not (is_closed and all(fits(end, width) for end in both)):
            return maybe_poison(fitted(both[0]), width)
        results = list(map(fitted, both))
        return (
            one_of(results[0], results, ()) if is_closed else derived(results[0], ones(width), (left, right))
        )

    return operation


_with_overflow = pair(
    by_lane(lambda site: integer_operation(site.name[1:4], site.width)),
    by_lane(lambda site: overflow_test(site.name[:4], site.width)),
)

# fmt: off
ROWS = [
    *rows("ctpop bitreverse", "bit_intrinsics", "T -> T", "int", uniform, "call"),
    *rows("bswap", "bit_intrinsics", "T -> T", "byte pairs", uniform, "call"),
    *rows("ctlz cttz", "bit_intrinsics", "T i1!is_zero_poison -> T", "int", _with_edge, "other"),
    *rows("fshl fshr", "bit_intrinsics", "T T T -> T", "int", uniform, "call"),
    *rows("abs", "minmax_intrinsics", "T i1!is_int_min_poison -> T", "int", _with_edge, "other"),
    *rows("smin smax umin umax", "minmax_intrinsics", "T T -> T", "int", uniform, "call"),
    *rows("scmp ucmp", "compare_intrinsics", "T T -> U", "int, ordering", _three_way, "call"),
    *rows("sadd.with.overflow uadd.with.overflow ssub.with.overflow usub.with.overflow "
          "smul.with.overflow umul.with.overflow",
          "overflow_intrinsics", "T T -> T+mask", "int", _with_overflow, "other"),
    *rows("sadd.sat uadd.sat ssub.sat usub.sat sshl.sat ushl.sat",
          "saturating_intrinsics", "T T -> T", "int", uniform, "call"),
    *rows("smul.fix.sat", "saturating_intrinsics", "T T i32!scale -> T", "int", _fixed_point,
          literal_limit=lambda t: t.lane_bits),
    *rows("umul.fix.sat", "saturating_intrinsics", "T T i32!scale -> T", "int", _fixed_point,
          literal_limit=lambda t: t.lane_bits + 1),
    *rows("smul.fix sdiv.fix sdiv.fix.sat", "rare_intrinsics", "T T i32!scale -> T", "int", _fixed_point,
          literal_limit=lambda t: t.lane_bits),
    *rows("umul.fix udiv.fix udiv.fix.sat", "rare_intrinsics", "T T i32!scale -> T", "int", _fixed_point,
          literal_limit=lambda t: t.lane_bits + 1),
    *rows("clmul", "newer_intrinsics", "T T -> T", "int", uniform),
]
# fmt: on
