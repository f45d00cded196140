"""A meaning, and the general rules that carry one over from closed operands to open ones."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from difftest.ir.numerics.floats import FloatFormat
from difftest.ir.numerics.integers import ones
from difftest.ir.wasm.meanings.openness import forms, mask_of, masked, one_of
from difftest.ir.wasm.meanings.signals import Trapped, Undetermined
from difftest.model.outcomes import Trap
from difftest.model.values import Open, Value, witness

Function: TypeAlias = Callable[..., Value]
_MOST_BITS_TRIED = 2


@dataclass(frozen=True, slots=True)
class Meaning:
    """Call it with the operands and then the immediates. It raises Trapped or Undetermined."""

    closed: Function  # the quick way, for when no operand is open
    general: Function
    can_trap: bool = False
    can_be_open: bool = False
    deterministic: "Meaning | None" = None  # what a relaxed operator means in an engine's deterministic mode

    def __call__(self, *operands: object) -> Value:
        for operand in operands:
            if isinstance(operand, Open):
                return self.general(*operands)
        return self.closed(*operands)


def composed(build: Callable[..., Function], *parts: Meaning) -> Meaning:
    """`build` makes one function of the parts, none of which can open a closed value."""
    return Meaning(build(*[part.closed for part in parts]), build(*parts))


def by_cases(
    closed: Function,
    result_width: int,
    floats: FloatFormat | None = None,
    *,
    can_trap: bool = False,
    can_be_open: bool = False,
) -> Meaning:
    """Tries each value that the operands can have. If they have too many, the whole result is open.

    Give `floats` if the operands are floats, and all that matters of a NaN is whether it is canonical.
    """

    def general(*operands: Value) -> Value:
        cases = [_cases(operand, floats) for operand in operands]
        shown = tuple(map(witness, operands))
        if all(cases):
            return _combine(closed, [shown, *itertools.product(*cases)])
        if can_trap:
            raise Undetermined("open trap")
        return Open(witness(closed(*shown)), ones(result_width))

    return Meaning(closed, general, can_trap, can_be_open)


def _cases(value: Value, floats: FloatFormat | None) -> list[int]:
    """The values to try, or none if there are too many."""
    if isinstance(value, int):
        return [value]
    cases = []
    for bits, mask in forms(value):
        least = bits & ~mask
        if floats and floats.is_nan(least):
            cases.append(least | mask)
        elif mask.bit_count() <= _MOST_BITS_TRIED:
            subset = mask
            cases.append(least)
            while subset:
                cases.append(least | subset)
                subset = subset - 1 & mask
        else:
            return []
    return cases


def _combine(closed: Function, cases: list[tuple[int, ...]]) -> Value:
    results: list[Value] = []
    traps: dict[Trap, None] = {}
    for operands in cases:
        try:
            results.append(closed(*operands))
        except Trapped as trap:
            traps.update(dict.fromkeys(trap.kinds))
    if traps:
        raise Undetermined("open trap") if results else Trapped(*traps)
    return one_of(*results)


def monotone(closed: Callable[..., int], steered_width: int = 0) -> Meaning:
    """For a function in which each result bit only rises, or only falls, as operand bits rise.

    That covers `and`, `or` and all that just moves bits, and the two extremes then give the exact mask.
    With `steered_width`, the last operand says where bits go, so if it is open that many result bits are.
    """

    def general(*operands: Value) -> Value:
        shown = closed(*[each.bits if isinstance(each, Open) else each for each in operands])
        if steered_width and mask_of(operands[-1]):
            return Open(shown, ones(steered_width))
        least = closed(*[each.bits & ~each.mask if isinstance(each, Open) else each for each in operands])
        most = closed(*[each.bits | each.mask if isinstance(each, Open) else each for each in operands])
        return masked(shown, least ^ most)

    return Meaning(closed, general)
