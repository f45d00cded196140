"""Making, cutting and choosing between values that may be open. A scalar is poison whole or not at all.

One interpreter runs both the reference and a transform's output. So `mask` and `may_poison` are upper bounds
on all executions, while `bits`, `poison` and the class Undef tell the truth about the one that we follow.
"""

import itertools
import math
import random
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from difftest.ir.machine.stops import Undefined, Undetermined
from difftest.ir.numerics import lanes
from difftest.ir.numerics.integers import ones, sign_bit
from difftest.model.values import Open, Pattern, Value, witness

Alternatives = tuple[tuple[Pattern, ...], ...]
Operation = Callable[..., Value]
Closed = Callable[..., int | None]  # on bit patterns; None stands for poison

VARIANTS = 6
_MOST_TRIED = 32  # up to this many choices of open operands, an operation is computed for each


@dataclass(frozen=True, slots=True)
class Undef(Open):
    """Each open bit is free at each use, as those of `undef` and of uninitialised memory are."""


@dataclass(frozen=True, slots=True)
class Unsteady(Open):
    """Computed from an Undef. It may differ from use to use, but not all that its mask allows need occur."""


@dataclass(frozen=True, slots=True)
class Frozen(Open):
    """The same at every use: `scale * origin + offset`, where the origin stands for an unknown number."""

    origin: object = None
    scale: int = 1
    offset: int = 0


class Witnesses:
    """Chooses the bits of `undef` and the like in the execution that we follow.

    Variant 0 takes zeros and variant 1 ones. The others mix edges and noise, anew at each draw.
    """

    def __init__(self, variant: int = 0) -> None:
        self.variant = variant
        self._random = random.Random(variant) if variant > 1 else None

    def draw(self, width: int) -> int:
        if not self._random:
            return ones(width) if self.variant else 0
        noise = self._random.getrandbits(width)
        if self.variant % 2:
            return self._random.choice((1, sign_bit(width), ones(width - 1), noise & 7))
        return noise

    def undef(self, width: int) -> Open:
        return Undef(self.draw(width), ones(width)) if self.variant else undef(width)

    def fill(self, size: int) -> bytes:
        return self._random.randbytes(size) if self._random else bytes((self.draw(8),)) * size


@cache
def poison(width: int) -> Open:
    return Open(0, ones(width), ones(width))


@cache
def undef(width: int) -> Open:
    return Undef(0, ones(width))


def maybe_poison(bits: int, width: int) -> Open:
    return Open(bits, ones(width), may_poison=ones(width))


def is_poison(value: object) -> bool:
    return isinstance(value, Open) and bool(value.poison)


def may_be_poison(value: object) -> bool:
    return isinstance(value, Open) and bool(value.poison or value.may_poison)


def is_doubtful(value: object) -> bool:
    """Whether we cannot tell if it is free of poison and undef."""
    return isinstance(value, Open) and (type(value) is Unsteady or bool(value.may_poison))


def mask_of(value: Value) -> int:
    return 0 if isinstance(value, int) else value.mask


def alternatives_of(value: Value) -> Alternatives:
    return () if isinstance(value, int) else value.groups()


def may_be(value: Value, bits: int) -> bool:
    return value == bits if isinstance(value, int) else value.allows(bits)


def derived(
    bits: int, mask: int, sources: Iterable[Value], alternatives: Alternatives = (), *, is_free: bool = False
) -> Value:
    """A result computed from `sources`, none of them poison. If one may be, `mask` must have every bit.

    `is_free` says that if the open sources are all Undef, each pattern under the mask can really occur.
    """
    if not mask:
        return bits
    opened = [source for source in sources if not isinstance(source, int)]
    if any(source.may_poison for source in opened):
        return Open(bits, mask, may_poison=mask)
    kinds = set(map(type, opened))
    if is_free and kinds == {Undef}:
        return Undef(bits, mask)
    # A group says nothing more once one of its patterns is implied by the closed bits.
    narrowing = tuple(
        group
        for group in alternatives
        if not any(not pattern.fixed & mask and pattern.matches(bits) for pattern in group)
    )
    if Undef in kinds or Unsteady in kinds:
        return Unsteady(bits, mask, 0, narrowing)
    if Frozen in kinds:
        return Frozen(bits, mask, 0, narrowing, origin=object())
    return Open(bits, mask, 0, narrowing)


def one_of(bits: int, results: Collection[int], sources: Iterable[Value]) -> Value:
    """Any of a few results, of which `bits` is one."""
    mask = 0
    for result in results:
        mask |= result ^ bits
    distinct = sorted(set(results))
    is_all = len(distinct) == 1 << mask.bit_count()
    group = tuple(Pattern(result & mask, mask) for result in distinct)
    return derived(bits, mask, sources, () if is_all else (group,), is_free=is_all)


def completions(value: Value, most: int) -> list[int] | None:
    """All that a value may be, if that is plainly no more than `most` patterns."""
    if isinstance(value, int):
        return [value]
    mask, base = value.mask, value.bits & ~value.mask
    for group in value.alternatives:
        if len(group) <= most and all(pattern.fixed & mask == mask for pattern in group):
            return [bits for pattern in group if value.allows(bits := base | pattern.bits & mask)]
    if 1 << mask.bit_count() > most:
        return None
    found, part = [base], mask
    while part:
        found.append(base | part)
        part = part - 1 & mask
    return list(filter(value.allows, found))


def every_choice(operands: Sequence[Value]) -> Iterator[tuple[int, ...]] | None:
    """Of bit patterns for the operands, if there are few."""
    columns = [column for operand in operands if (column := completions(operand, _MOST_TRIED))]
    if len(columns) < len(operands) or math.prod(map(len, columns)) > _MOST_TRIED:
        return None
    return itertools.product(*columns)


def _real_choices(operands: Sequence[Value]) -> Iterator[tuple[int, ...]]:
    """Some that the execution which we follow is free to make: edges, and the other operands' bits."""
    shown = list(map(witness, operands))

    def column(value: Value) -> Iterable[int]:
        if type(value) is not Undef:
            return (witness(value),)
        mask, top = value.mask, sign_bit(value.mask.bit_length())
        return {value.bits & ~mask | part & mask for part in (0, mask, top, ~top, mask & -mask, *shown)}

    return itertools.product(*map(column, operands))


def lift(closed: Closed, width: int, *, is_total: bool = True) -> Operation:
    """Extends a function on bit patterns to open operands. One that `is_total` never gives poison."""

    def operation(*operands: Value) -> Value:
        for operand in operands:
            if type(operand) is not int:
                return apply_to_open(closed, width, operands, is_total=is_total)
        result = closed(*operands)
        return poison(width) if result is None else result

    return operation


def apply_to_open(
    closed: Closed, width: int, operands: Sequence[Value], *, is_total: bool = True, mask: int = -1
) -> Value:
    """The caller may know that no choice of these operands gives poison, and which bits can differ at all."""
    bits = None if any(map(is_poison, operands)) else closed(*map(witness, operands))
    if bits is None:
        return poison(width)
    if any(map(may_be_poison, operands)):
        return maybe_poison(bits, width)
    mask &= ones(width)
    if is_total and not mask:
        return bits
    if choices := every_choice(operands):
        results = set(itertools.starmap(closed, choices))
        if None not in results:
            return one_of(bits, [result for result in results if result is not None], operands)
        is_total = False
    if (mask == 1 or not is_total) and Undef in map(type, operands):
        real = set(itertools.starmap(closed, _real_choices(operands)))
        if None in real:
            return poison(width)
        if is_total and len(real) == 2:
            return Undef(bits, 1)
    return derived(bits, mask, operands) if is_total else maybe_poison(bits, width)


def decide(value: Value, use: str) -> int:
    """The bits of a value that steers the run. `use` reads like "branch on"."""
    if isinstance(value, int):
        return value
    assume(value, use)
    raise Undetermined(f"{use} an open value")


def assume(value: Value, use: str) -> int:
    """Like `decide`, but follows one legal execution where there are several."""
    if is_poison(value):
        raise Undefined(f"{use} poison")
    if type(value) is Undef:
        raise Undefined(f"{use} an uninitialised value")
    return witness(value)


def require_defined(value: Value, use: str) -> None:
    """It may be open, but no execution may have poison or undef in it."""
    assume(value, use)
    if is_doubtful(value):
        raise Undetermined(f"{use} a value that may be poison or uninitialised")


def either(chosen: Value, other: Value, width: int, *causes: Value) -> Value:
    """A value that is one of two, as the `causes` decide. The execution that we follow takes the first."""
    if is_poison(chosen):
        return chosen
    sources = (chosen, other, *causes)
    if any(map(may_be_poison, sources)):
        return maybe_poison(witness(chosen), width)
    ours, theirs = completions(chosen, _MOST_TRIED // 2), completions(other, _MOST_TRIED // 2)
    if ours and theirs:
        return one_of(witness(chosen), ours + theirs, sources)
    mask = mask_of(chosen) | mask_of(other) | witness(chosen) ^ witness(other)
    return derived(witness(chosen), mask, sources, is_free=mask in (mask_of(chosen), mask_of(other)))


def field(value: Value, start: int, width: int) -> Value:
    """The scalar in some of a value's bits."""
    keep = ones(width)
    if isinstance(value, int):
        return value >> start & keep
    bits, mask = value.bits >> start & keep, value.mask >> start & keep
    if value.poison >> start & keep:
        return poison(width)
    if value.may_poison >> start & keep:
        return maybe_poison(bits, width)
    alternatives = tuple(
        tuple(Pattern(bits >> start & keep, fixed >> start & keep) for bits, fixed in group)
        for group in value.groups()
    )
    source = type(value)(bits, mask) if value.may_poison else value
    return derived(bits, mask, (source,), alternatives, is_free=True)


def pack(vector: Sequence[Value], width: int) -> Value:
    """The lanes as one value, in which only some bits may be poison."""
    bits = mask = poisoned = doubted = 0
    alternatives: list[tuple[Pattern, ...]] = []
    for index, lane in enumerate(vector):
        shift = index * width
        if isinstance(lane, int):
            bits |= lane << shift
            continue
        bits |= lane.bits << shift
        mask |= lane.mask << shift
        poisoned |= lane.poison << shift
        doubted |= lane.may_poison << shift
        alternatives += (
            tuple(Pattern(p.bits << shift, p.fixed << shift) for p in group) for group in lane.groups()
        )
    if poisoned or doubted:
        kind = Unsteady if any(isinstance(lane, Undef | Unsteady) for lane in vector) else Open
        return kind(bits, mask, poisoned, tuple(alternatives), doubted)
    return derived(bits, mask, vector, tuple(alternatives), is_free=True)


def unpack(packed: Value, width: int, count: int) -> tuple[Value, ...]:
    if isinstance(packed, int):
        return tuple(lanes.split(packed, width, count))
    return tuple(field(packed, index * width, width) for index in range(count))


def lanewise(operation: Operation) -> Callable[..., tuple[Value, ...]]:
    return lambda *vectors: tuple(map(operation, *vectors))
