"""What each of LLVM's instructions does to scalars and vectors. Aggregates are each IR's own matter."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import repeat
from typing import Any, NamedTuple

from difftest.ir.machine import frozen, scalars
from difftest.ir.machine.allocations import DEFAULT_SPACE
from difftest.ir.machine.casts import cast_operation, conversion
from difftest.ir.machine.floats import float_comparison
from difftest.ir.machine.integers import Flags, integer_comparison, integer_operation
from difftest.ir.machine.pointers import POINTER_BITS, Pointer, Scalar, advance, pointer_to_integer
from difftest.ir.machine.process import Process
from difftest.ir.machine.sites import (
    Effect,
    Function,
    Meaning,
    Site,
    by_lane,
    pair,
    scalar_operation,
    uniform,
)
from difftest.ir.machine.values import field, lanewise, lift, pack, poison, unpack
from difftest.ir.numerics.integers import ones
from difftest.ir.target import AddressSpace
from difftest.model.errors import UnsupportedError
from difftest.model.values import Kind, Open, Shape, Value

POISON_LANE = -1  # in a shuffle's mask
_ORDINARY_UPDATES = {
    "max": "smax",
    "min": "smin",
    "usub_sat": "usub.sat",
    "fmax": "maxnum",
    "fmin": "minnum",
    "fmaximum": "maximum",
    "fminimum": "minimum",
}
_WRAPPING_UPDATES: dict[str, Callable[[int, int], int]] = {
    "nand": lambda old, value: ~(old & value),
    "uinc_wrap": lambda old, value: 0 if old >= value else old + 1,
    "udec_wrap": lambda old, value: value if not old or old > value else old - 1,
    "usub_cond": lambda old, value: old - value if old >= value else old,
}


def identity(value: Any) -> Any:
    return value


@by_lane
def convert(site: Site) -> Function:
    return conversion(site.name, site.operands[0].lane, site.result.lane, site.flags)


@by_lane
def _compare(site: Site) -> Function:
    kind, (predicate,) = site.operands[0].kind, site.literals
    if kind is Kind.ADDRESS:
        return scalars.pointer_comparison(predicate, site.width, site.flags)
    if kind is Kind.INT:
        return integer_comparison(predicate, site.width, site.flags)
    return float_comparison(predicate, site.format, site.flags)


_low_product = by_lane(lambda site: integer_operation("mul", site.width))
_high_product = by_lane(lambda site: integer_operation(f"{site.name[:4]}.high", site.width))


def _resize(from_width: int, to_width: int) -> Function:
    if from_width == to_width:
        return identity
    return cast_operation("zext" if from_width < to_width else "trunc", from_width, to_width)


@by_lane
def _ptrtoint(site: Site) -> Function:
    fit = _resize(site.width, site.result.lane_bits)
    return lambda pointer: fit(pointer_to_integer(pointer))


def _inttoptr(process: Process[Any], site: Site, address: Any) -> Any:
    fit, find = _resize(site.width, site.result.lane_bits), process.memory.integer_to_pointer
    return tuple(map(find, map(fit, address))) if site.result.lanes else find(fit(address))


@by_lane
def _addrspacecast(site: Site) -> Function:
    """Each target maps addresses in its own way. Ours leaves them alone, which no transform can rule out."""
    width = site.result.lane_bits
    fit = _resize(site.width, width)

    def cast(pointer: Scalar) -> Any:
        if isinstance(pointer, Pointer) and site.width != width:
            raise UnsupportedError("addrspacecast of an object's address to another width")
        return fit(pointer)

    return cast


def _bitcast(site: Site) -> Function:
    (_, from_width, from_lanes), (_, to_width, lanes) = site.operands[0], site.result
    if from_lanes == lanes:
        return identity
    if from_width == to_width:
        return (lambda scalar: (scalar,)) if lanes else (lambda vector: vector[0])
    order = 1 if site.target.byte_order == "little" else -1  # lane 0 has the lowest address
    if lanes is None:
        return lambda vector: field(pack(vector[::order], from_width), 0, to_width)
    if from_lanes is None:
        return lambda scalar: unpack(scalar, to_width, lanes)[::order]
    return lambda vector: unpack(pack(vector[::order], from_width), to_width, lanes)[::order]


def _select(site: Site) -> Function:
    _, width, lanes = site.result
    if site.operands[0].lanes:
        return lambda *vectors: tuple(map(scalars.select, *vectors, repeat(width)))

    def select(condition: Value, if_true: Any, if_false: Any) -> Any:
        if type(condition) is int:
            return if_true if condition else if_false
        if lanes:
            return tuple(map(scalars.select, repeat(condition), if_true, if_false, repeat(width)))
        return scalars.select(condition, if_true, if_false, width)

    return select


def _freeze(site: Site) -> Function:
    def freeze(value: Any) -> Any:
        if not isinstance(value, Open):
            return value
        result = frozen.freeze(value, site.witnesses)
        return result.bits if site.concrete and result is not value else result

    return lanewise(freeze) if site.result.lanes else freeze


def lane_at(width: int, results: Sequence[Scalar], index: Value) -> Scalar:
    """Poison if the index is past the last."""
    if isinstance(index, int):
        return results[index] if 0 <= index < len(results) else poison(width)
    bits = index.mask.bit_length() + index.bits.bit_length() + len(results).bit_length()
    equal = integer_comparison("eq", bits)
    possible = [at for at in range(len(results)) if index.allows(at)] or [0]
    picked = results[possible[0]]
    for at in possible[1:]:
        picked = scalars.select(equal(index, at), results[at], picked, width)
    return scalars.select(integer_comparison("ult", bits)(index, len(results)), picked, poison(width), width)


def _insertelement(site: Site) -> Function:
    width = site.result.lane_bits

    def insert(vector: Sequence[Scalar], lane: Scalar, index: Value) -> tuple[Scalar, ...]:
        count = len(vector)
        if not isinstance(index, int):
            return tuple(
                lane_at(width, [*repeat(old, at), lane, *repeat(old, count - at - 1)], index)
                for at, old in enumerate(vector)
            )
        return (
            (*vector[:index], lane, *vector[index + 1 :]) if 0 <= index < count else (poison(width),) * count
        )

    return insert


def _shufflevector(site: Site) -> Function:
    mask, last = site.literals, (poison(site.width),)
    return lambda first, second: tuple(map((first + second + last).__getitem__, mask))


class AddressTerm(NamedTuple):
    """One index of a getelementptr."""

    stride: int
    operand: int | None  # its position among the indices that are given at run time
    width: int = POINTER_BITS
    constant: int = 1  # where there is no operand


def getelementptr(
    terms: Sequence[AddressTerm], flags: Flags, lanes: int | None, space: AddressSpace = DEFAULT_SPACE
) -> Function:
    def address(pointer: Scalar, *indices: Value) -> Scalar:
        for stride, operand, width, constant in terms:
            pointer = advance(
                pointer, constant if operand is None else indices[operand], width, stride, flags, space
            )
        return pointer

    if lanes is None:
        return address
    return lambda *operands: tuple(map(address, *(x if type(x) is tuple else (x,) * lanes for x in operands)))


def atomic_update(name: str, shape: Shape) -> Function:
    """What atomicrmw stores, given what it has loaded and its operand."""
    if name == "xchg":
        return lambda old, value: value
    if name in _WRAPPING_UPDATES:
        return lift(lambda old, value: _WRAPPING_UPDATES[name](old, value) & ones(shape.bits), shape.bits)
    update = scalar_operation(_ORDINARY_UPDATES.get(name, name), shape)
    return lanewise(update) if shape.lanes else update


INSTRUCTIONS: dict[str, Meaning | Effect] = {
    **dict.fromkeys(("add", "sub", "mul", "sdiv", "udiv", "srem", "urem"), uniform),
    **dict.fromkeys(("and", "or", "xor", "shl", "lshr", "ashr"), uniform),
    **dict.fromkeys(("fadd", "fsub", "fmul", "fdiv", "frem", "fneg"), uniform),
    # MLIR has these, and LLVM does not.
    **dict.fromkeys(("ceildivsi", "ceildivui", "floordivsi"), uniform),
    **dict.fromkeys(("smul_lohi", "umul_lohi"), pair(_low_product, _high_product)),
    **dict.fromkeys(("trunc", "zext", "sext", "fptrunc", "fpext"), convert),
    **dict.fromkeys(("sitofp", "uitofp", "fptosi", "fptoui"), convert),
    **dict.fromkeys(("icmp", "fcmp"), _compare),
    **dict.fromkeys(("ptrtoint", "ptrtoaddr"), _ptrtoint),
    "addrspacecast": _addrspacecast,
    "inttoptr": Effect(_inttoptr),
    "bitcast": _bitcast,
    "select": _select,
    "freeze": _freeze,
    "extractelement": lambda site: partial(lane_at, site.width),
    "insertelement": _insertelement,
    "shufflevector": _shufflevector,
}
