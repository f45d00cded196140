"""The intrinsics on integers."""

from difftest.ir.machine.integers import integer_operation, overflow_test
from difftest.ir.machine.intrinsics.rows import rows
from difftest.ir.machine.sites import Function, Site, by_lane, pair, uniform
from difftest.ir.machine.values import lift
from difftest.ir.numerics.integers import sign_bit, wrap


@by_lane
def _with_edge(site: Site) -> Function:
    """The literal says whether the result is poison for zero, or for the least integer."""
    return integer_operation(site.name, site.width, frozenset(["poison"] if site.literals[0] else []))


@by_lane
def _three_way(site: Site) -> Function:
    width, flip = site.result.lane_bits, sign_bit(site.width) if site.name == "scmp" else 0
    return lift(lambda a, b: wrap((a ^ flip > b ^ flip) - (a ^ flip < b ^ flip), width), width)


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
]
# fmt: on
