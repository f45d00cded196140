"""The intrinsics that look across the lanes of a vector."""

from collections.abc import Sequence
from functools import partial, reduce
from itertools import chain
from operator import itemgetter
from typing import Any

from difftest.ir.machine.integers import integer_comparison
from difftest.ir.machine.intrinsics.rows import Row, rows
from difftest.ir.machine.pointers import Scalar
from difftest.ir.machine.scalars import select
from difftest.ir.machine.sites import Function, Site, reading_operands, scalar_operation
from difftest.ir.machine.stops import Undefined, Undetermined
from difftest.ir.machine.values import decide, is_poison, lift, may_be, maybe_poison, poison
from difftest.ir.numerics.integers import signed, wrap
from difftest.model.errors import UnsupportedError
from difftest.model.values import Shape, Value, witness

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


def _require_within(start: int, count: int, whole: Shape) -> None:
    if not 0 <= start <= (whole.lanes or 0) - count:
        raise UnsupportedError("lanes outside their vector")


def _insert(site: Site) -> Function:
    (start,), count = site.literals, site.operands[1].lanes or 0
    _require_within(start, count, site.result)
    return lambda whole, part: (*whole[:start], *part, *whole[start + count :])


def _extract(site: Site) -> Function:
    (start,), count = site.literals, site.result.lanes or 0
    _require_within(start, count, site.operands[0])
    return itemgetter(slice(start, start + count))


def _splice(site: Site) -> Function:
    count, offset = site.result.lanes or 0, signed(site.literals[0], 32)
    start = count - offset if site.name.endswith("right") else count + offset if offset < 0 else offset
    _require_within(start, 0, site.result)
    return lambda first, second: (first + second)[start : start + count]


def _interleave(site: Site) -> Function:
    return lambda *vectors: tuple(chain.from_iterable(zip(*vectors, strict=True)))


def _deinterleave(site: Site) -> Function:
    ways = int(site.name[-1])
    return lambda vector: tuple(vector[start::ways] for start in range(ways))


def _steps(site: Site) -> Function:
    _, width, count = site.result
    return lambda: tuple(
        maybe_poison(wrap(at, width), width) if at >> width else at for at in range(count or 0)
    )


def _active_lanes(site: Site) -> Function:
    """Releases differ on whether a limit of zero gives poison."""
    is_active = [lift(partial(_is_below, at), 1) for at in range(site.result.lanes or 0)]

    def mask(base: Value, limit: Value) -> tuple[Value, ...]:
        lanes = tuple(test(base, limit) for test in is_active)
        if site.concrete or not may_be(limit, 0):
            return lanes
        return tuple(lane if is_poison(lane) else maybe_poison(witness(lane), 1) for lane in lanes)

    return mask


def _is_below(step: int, base: int, limit: int) -> int:
    return int(base + step < limit)


def _compress(site: Site) -> Function:
    def compress(
        vector: Sequence[Scalar], mask: Sequence[Value], others: Sequence[Scalar]
    ) -> Sequence[Scalar]:
        kept = [lane for lane, bit in zip(vector, mask, strict=True) if decide(bit, "compression by")]
        return (*kept, *others[len(kept) :])

    return compress


def _predicated(site: Site) -> Function:
    """A lane that is masked off, or past the length, is poison and is not computed."""
    lane, count = site.result.lane, site.result.lanes or 0
    compute = scalar_operation(site.name.removeprefix("vp."), lane, site.flags)
    compute = reading_operands(compute, (lane, lane))

    def operation(left: Any, right: Any, mask: Sequence[Value], length: Value) -> tuple[Value, ...]:
        if not isinstance(length, int) or not all(isinstance(bit, int) for bit in mask[:length]):
            raise Undetermined("predication by an open value")
        if length > count:
            raise Undefined("predication of more lanes than there are")
        return tuple(
            compute(left[at], right[at]) if at < length and mask[at] else poison(lane.bits)
            for at in range(count)
        )

    return operation


def _in_ways(ways: int) -> list[Row]:
    parts, divides = [f"T/{ways}"] * ways, lambda t: not t.lanes % ways
    return [
        *rows(
            f"vector.interleave{ways}",
            "newer_intrinsics",
            f"{' '.join(parts)} -> T",
            "vector",
            _interleave,
            related=divides,
        ),
        *rows(
            f"vector.deinterleave{ways}",
            "newer_intrinsics",
            f"T -> {'+'.join(parts)}",
            "vector",
            _deinterleave,
            related=divides,
        ),
    ]


def _have_one_lane_type(t: Shape, u: Shape) -> bool:
    return t.lane == u.lane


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
    *rows("vector.insert", "newer_intrinsics", "T U i64!index -> T", "vector, vector", _insert,
          related=_have_one_lane_type),
    *rows("vector.extract", "newer_intrinsics", "U i64!index -> T", "vector, vector", _extract,
          related=_have_one_lane_type),
    *rows("vector.reverse", "newer_intrinsics", "T -> T", "vector", lambda site: lambda lanes: lanes[::-1]),
    *rows("vector.splice vector.splice.left vector.splice.right",
          "newer_intrinsics", "T T i32!offset -> T", "vector", _splice),
    *(row for ways in range(2, 9) for row in _in_ways(ways)),
    *rows("stepvector", "newer_intrinsics", "-> T", "int vector", _steps),
    *rows("get.active.lane.mask", "rare_intrinsics", "U U -> T", "mask, scalar int", _active_lanes),
    *rows("experimental.vector.compress", "newer_intrinsics", "T mask T -> T", "vector", _compress),
    *rows("vp.add vp.sub vp.mul vp.sdiv vp.udiv vp.srem vp.urem vp.and vp.or vp.xor vp.shl vp.lshr vp.ashr "
          "vp.smin vp.smax vp.umin vp.umax",
          "newer_intrinsics", "T T mask i32 -> T", "int vector", _predicated),
    *rows("vp.fadd vp.fsub vp.fmul vp.fdiv vp.frem",
          "newer_intrinsics", "T T mask i32 -> T", "float vector", _predicated),
]
# fmt: on
