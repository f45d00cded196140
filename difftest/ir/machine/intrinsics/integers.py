"""The intrinsics on integers."""

from difftest.ir.machine.integers import integer_operation, overflow_test
from difftest.ir.machine.intrinsics.rows import rows
from difftest.ir.machine.sites import Function, Site, by_lane, pair, uniform
from difftest.ir.machine.values import apply_to_open, derived, lift
from difftest.ir.numerics.integers import ones, saturate_signed, saturate_unsigned, sign_bit, signed, wrap
from difftest.model.values import Pattern, Value


@by_lane
def _with_edge(site: Site) -> Function:
    """The literal says whether the result is poison for zero, or for the least integer."""
    return integer_operation(site.name, site.width, frozenset(["poison"] if site.literals[0] else []))


@by_lane
def _three_way(site: Site) -> Function:
    width, flip = site.result.lane_bits, sign_bit(site.width) if site.name == "scmp" else 0
    return lift(lambda a, b: wrap((a ^ flip > b ^ flip) - (a ^ flip < b ^ flip), width), width)


@by_lane
def _fixed_point_product(site: Site) -> Function:
    """The literal counts the bits after the point. An inexact product may be rounded either way."""
    width, (scale,), is_signed = site.width, site.literals, site.name[0] == "s"
    saturate = saturate_signed if is_signed else saturate_unsigned

    def rounded(a: int, b: int, carry: int = 0) -> int:
        product = signed(a, width) * signed(b, width) if is_signed else a * b
        return saturate((product + carry) >> scale, width)

    def multiply(left: Value, right: Value) -> Value:
        if not isinstance(left, int) or not isinstance(right, int):
            return apply_to_open(rounded, width, (left, right))
        down, up = rounded(left, right), rounded(left, right, ones(scale))
        return derived(down, down ^ up, (), ((Pattern(down, ones(width)), Pattern(up, ones(width))),))

    return multiply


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
    *rows("smul.fix.sat", "saturating_intrinsics", "T T i32!scale -> T", "int", _fixed_point_product,
          literal_limit=lambda t: t.lane_bits),
    *rows("umul.fix.sat", "saturating_intrinsics", "T T i32!scale -> T", "int", _fixed_point_product,
          literal_limit=lambda t: t.lane_bits + 1),
]
# fmt: on
