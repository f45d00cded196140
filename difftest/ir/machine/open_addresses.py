"""Arithmetic and comparisons on addresses that are open, as far as they hold wherever allocations lie."""

import operator
from dataclasses import dataclass

from difftest.ir.machine.allocations import Allocation, Storage
from difftest.ir.machine.pointers import Pointer, pointer_to_integer, provenance
from difftest.ir.numerics.integers import ones, signed
from difftest.model.values import Open, Value, witness

_OPERATORS = {
    "add": operator.add,
    "sub": operator.sub,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
}
_PREDICATES = {
    "eq": operator.eq,
    "ne": operator.ne,
    "ult": operator.lt,
    "ule": operator.le,
    "ugt": operator.gt,
    "uge": operator.ge,
}


@dataclass(frozen=True, slots=True)
class Order(Open):
    """An i1 that would be the other way round if two allocations were, and depends on nothing else.

    A vectorised loop's test for overlap combines two of these.
    """

    between: frozenset[Allocation] = frozenset()


@dataclass(frozen=True, slots=True)
class Distance(Open):
    """The first of `ends` less the second, which is in another allocation."""

    ends: tuple[Pointer, ...] = ()


def address_arithmetic(name: str, left: Value, right: Value) -> Value | None:
    """The result, where more is known of it than of that of any two open numbers."""
    if name not in _OPERATORS:
        return None
    if isinstance(left, Order) or isinstance(right, Order):
        return _combined_orders(name, left, right)
    if name in ("add", "sub") and isinstance(left, Distance) and isinstance(right, int):
        return _distance(_offset_by(name, left.ends[0], right), left.ends[1])
    first, second = _place(left, right), _place(right, left)
    if first and second and name == "sub":
        return _distance(first, second)
    first, second = provenance(left), provenance(right)
    pointer, number = (first, right) if first or name == "sub" else (second, left)
    if pointer is None or not isinstance(number, int):
        return None
    if (
        name not in ("add", "sub")
        and (~number if name == "and" else number) & pointer.allocation.address_mask
    ):
        return None
    return pointer_to_integer(_offset_by(name, pointer, number))


def _offset_by(name: str, pointer: Pointer, number: int) -> Pointer:
    bits = pointer.allocation.space.bits
    offset = signed(_OPERATORS[name](pointer.offset, number) & ones(bits), bits)
    return pointer.moved(offset - pointer.offset)


def _distance(to: Pointer, start: Pointer) -> Value:
    bits = to.bits - start.bits & ones(to.allocation.space.bits)
    if to.allocation is start.allocation:
        return bits
    return Distance(bits, to.allocation.address_mask | start.allocation.address_mask, ends=(to, start))


def _combined_orders(name: str, left: Value, right: Value) -> Value | None:
    orders = [each for each in (left, right) if isinstance(each, Order)]
    is_known = all(isinstance(each, int | Order) for each in (left, right))
    if not is_known or orders[0].between != orders[-1].between:
        return None
    swapped = (witness(each) ^ isinstance(each, Order) for each in (left, right))
    bits = _OPERATORS[name](witness(left), witness(right)) & 1
    return bits if bits == _OPERATORS[name](*swapped) & 1 else Order(bits, 1, between=orders[0].between)


def _place(value: Value, other: Value) -> Pointer | None:
    """Where a value points. A closed one is looked for among the neighbours of the other's allocation."""
    if isinstance(value, int) and (known := provenance(other)) and known.allocation.neighbours:
        allocation = known.allocation.neighbours.find(value)
        return Pointer(allocation, value - allocation.address) if allocation else None
    return provenance(value)


def compare_addresses(predicate: str, left: Value, right: Value) -> Value | None:
    """The result, where more is known of it than of that of any two open numbers."""
    if predicate not in _PREDICATES:
        return None
    test = _PREDICATES[predicate]
    bits = int(test(witness(left), witness(right)))
    if isinstance(left, Distance) and isinstance(right, int):
        return _compare_distance(predicate, left, right)
    first, second = _place(left, right), _place(right, left)
    if not first or not second:
        pointer = first or second
        return bits if pointer and pointer.is_in_bounds and 0 in (left, right) else None
    if first.allocation is second.allocation:
        return bits if predicate in ("eq", "ne") or (first.is_in_bounds and second.is_in_bounds) else None
    if not (first.is_in_bounds and second.is_in_bounds and _are_apart(first, second, predicate)):
        return None
    # The first less the second is at most `below` if its allocation is the lower, or else at least `above`.
    below, above = -_least_distance(first, second), _least_distance(second, first)
    if test(below, 0) != test(-1, 0) or test(above, 0) != test(1, 0):
        return None
    return bits if predicate in ("eq", "ne") else Order(bits, 1, between=_both(first, second))


def _both(first: Pointer, second: Pointer) -> frozenset[Allocation]:
    return frozenset((first.allocation, second.allocation))


def _least_distance(lower: Pointer, upper: Pointer) -> int:
    return lower.allocation.size - lower.offset + upper.offset


def _compare_distance(predicate: str, distance: Distance, bound: int) -> int | None:
    """The other test for overlap, `a - b < 32`. A negative distance is a huge one."""
    to, start = distance.ends
    test, least = _PREDICATES[predicate], _least_distance(start, to)
    is_positive = bound < least or (bound == least and test(least, bound) == test(least + 1, bound))
    may_be_zero = _least_distance(to, start) <= 0
    if is_positive and not may_be_zero and _are_apart(to, start, predicate="ult"):
        return int(test(distance.bits, bound))
    return None


def _are_apart(first: Pointer, second: Pointer, predicate: str) -> bool:
    """One allocation may lie where a dead one was, an empty one anywhere, and equal constants together."""
    one, other = first.allocation, second.allocation
    if not (one.is_live and other.is_live and one.size and other.size):
        return False
    if not (one.may_merge or other.may_merge) or not (one.is_constant and other.is_constant):
        return True
    if (one.storage is Storage.FUNCTION) != (other.storage is Storage.FUNCTION):
        return True
    if predicate not in ("eq", "ne"):
        return False
    before = min(first.offset, second.offset)
    after = min(one.size - first.offset, other.size - second.offset)
    spans = [slice(each.offset - before, each.offset + after) for each in (first, second)]
    is_open = any(it.tags and any(it.tags[span]) for it, span in zip((one, other), spans, strict=True))
    return not is_open and one.data[spans[0]] != other.data[spans[1]]
