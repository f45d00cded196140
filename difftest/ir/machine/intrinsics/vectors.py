"""The intrinsics that look across the lanes of a vector."""

from functools import reduce

from difftest.ir.machine.integers import integer_comparison
from difftest.ir.machine.intrinsics.rows import rows
from difftest.ir.machine.pointers import Scalar
from difftest.ir.machine.scalars import select
from difftest.ir.machine.sites import Function, Site, reading_operands, scalar_operation
from difftest.ir.machine.values import is_poison, poison
from difftest.model.values import Value

# The operation that each reduction of floats to an extreme repeats. The others are named after theirs.
FLOAT_EXTREMES = {"fmin": "minnum", "fmax": "maxnum", "fminimum": "minimum", "fmaximum": "maximum"}


def _reduction(site: Site) -> Function:
    kind = site.name.rpartition(".")[2]
    combine = scalar_operation(FLOAT_EXTREMES.get(kind, kind), site.result, site.flags)
    combine = reading_operands(combine, (site.result,) * 2)
    if kind in ("fadd", "fmul"):
        return lambda start, vector: reduce(combine, vector, start)
    if kind in FLOAT_EXTREMES:  # so that a lone lane meets the rules for NaNs too
        return lambda vector: reduce(combine, vector[1:] or vector, vector[0])
    return lambda vector: reduce(combine, vector)


def _first_set_lane(site: Site) -> Function:
    width, lanes, is_set = site.result.bits, site.operands[0].lanes or 0, integer_comparison("ne", site.width)
    if_none = poison(width) if site.literals[0] else lanes

    def count(vector: tuple[Value, ...]) -> Scalar:
        if lanes >> width or any(map(is_poison, vector)):
            return poison(width)
        found: Scalar = if_none
        for at in reversed(range(lanes)):
            found = select(is_set(vector[at], 0), at, found, width)
        return found

    return count


# fmt: off
ROWS = [
    *rows("vector.reduce.add vector.reduce.mul vector.reduce.and vector.reduce.or vector.reduce.xor "
          "vector.reduce.smin vector.reduce.smax vector.reduce.umin vector.reduce.umax",
          "reduction_intrinsics", "T -> lane", "int vector", _reduction, "other"),
    *rows("vector.reduce.fadd vector.reduce.fmul",
          "reduction_intrinsics", "lane T -> lane", "float vector", _reduction, "other"),
    *rows("vector.reduce.fmin vector.reduce.fmax",
          "reduction_intrinsics", "T -> lane", "float vector", _reduction, "call"),
    *rows("vector.reduce.fminimum vector.reduce.fmaximum",
          "newer_float_intrinsics", "T -> lane", "float vector", _reduction, "call"),
    *rows("experimental.cttz.elts",
          "search_intrinsics", "T i1!is_zero_poison -> U", "int vector, scalar int", _first_set_lane),
]
# fmt: on
