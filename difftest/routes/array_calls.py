"""Calls for a function that takes tensors or buffers.

The sizes that its types leave open must fit one another, in ways that only a run shows. So a search starts
with all of them equal, and moves a few at a time. An integer argument may be a size, and moves too.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from difftest.generators.arrays import arrays, elements
from difftest.ir.language import language
from difftest.ir.numerics.integers import wrap
from difftest.model.arrays import ArrayForm, ArrayShape
from difftest.model.cases import Call, Case
from difftest.model.choices import SeededChoices
from difftest.model.limits import FUZZ_LIMITS
from difftest.model.outcomes import Status
from difftest.model.values import Kind, Shape, Signature

_FUEL = 2_000_000  # for all the runs of one function
_MOST_ELEMENTS = 1 << 17
_MOST_TRIES = 400
_USUAL_SIZES = (3, 4, 2, 1, 8, 6, 16)
_Numbers = tuple[int, ...]  # the open sizes and the integer arguments, in the order of the parameters


class Search:
    def __init__(self, case: Case[Any], name: str, signature: Signature, literals: Sequence[int]) -> None:
        self._case, self._name, self._params = case, name, signature.params
        self._choices, self._fuel = SeededChoices(f"calls of {name}"), _FUEL
        fixed = [size for it in self._params if isinstance(it, ArrayShape) for size in it.form.sizes or ()]
        self._likely = list(dict.fromkeys(size for size in (*fixed, *literals) if size and size <= 256))[:8]
        # Whether each of the numbers is a size.
        self._are_sizes = [is_size for it in self._params for is_size in _numbers_of(it)]
        self.failure = "too large an array to make up"  # why the last call that was tried is of no use

    def guesses(self, count: int) -> list[Call]:
        """Calls that may well be undefined. This runs nothing."""
        made = (self._call(numbers, aliasing=0, is_tame=False) for numbers in islice(self._starts(), count))
        return [call for call in made if call]

    def calls(self, count: int) -> list[Call]:
        """Those on which the function is defined."""
        choices, found = self._choices, dict[Call, _Numbers]()
        for numbers in self._starts():
            if call := self._tried(numbers) or self._tried(numbers, is_tame=True):
                found[call] = numbers
                break
        for _ in range(_MOST_TRIES if found else 0):
            if len(found) >= count:
                break
            known = list(found.values())
            numbers = choices.pick(known)
            # New shapes are harder to come by than new contents, which are put off.
            if numbers and not choices.chance(0.03):
                numbers = self._moved(numbers)
                if numbers in known and choices.chance(0.9):
                    continue
            aliasing = 0.7 * choices.chance(0.3)
            if call := self._tried(numbers, aliasing=aliasing, is_tame=choices.chance(0.1)):
                found[call] = numbers
        return list(found)

    def _starts(self) -> Iterator[_Numbers]:
        seen, choices = set[_Numbers](), self._choices
        alike = (
            tuple(size if is_size else scalar for is_size in self._are_sizes)
            for size in (*_USUAL_SIZES[:4], *self._likely, *_USUAL_SIZES[4:])
            for scalar in (size, 1, 0, 2)
        )
        options = (0, 1, 2, *self._likely)
        mixed = (tuple(choices.pick(options) for _ in self._are_sizes) for _ in range(_MOST_TRIES))
        for numbers in (each for source in (alike, mixed) for each in source):
            if numbers not in seen:
                seen.add(numbers)
                yield numbers

    def _moved(self, numbers: _Numbers) -> _Numbers:
        choices = self._choices
        moving = choices.sample(range(len(numbers)), min(len(numbers), choices.pick((1, 2, 2, 3, 3, 4, 99))))
        distance = choices.pick((1, 1, 2, 2, 3, 5, -1, -1, -2, -numbers[moving[0]]))
        moved = (number + distance * (at in moving) for at, number in enumerate(numbers))
        return tuple(
            max(it, 0) if is_size else it for it, is_size in zip(moved, self._are_sizes, strict=True)
        )

    def _call(self, numbers: _Numbers, *, aliasing: float, is_tame: bool) -> Call | None:
        given, args, wanted = iter(numbers), dict[int, int](), dict[int, tuple[ArrayForm, _Numbers]]()
        for at, shape in enumerate(self._params):
            if isinstance(shape, ArrayShape):
                sizes = _sizes_of(shape.form)
                wanted[at] = shape.form, tuple(next(given) if size is None else size for size in sizes)
            elif _numbers_of(shape):
                args[at] = wrap(next(given), shape.bits)
            else:
                args[at] = 0 if shape.kind is Kind.ADDRESS else elements(self._choices, shape, 1)[0]
        size = sum(math.prod(sizes) for _, sizes in wanted.values())
        if size > _MOST_ELEMENTS or self._fuel <= 0:
            return None
        made = arrays(self._choices, list(wanted.values()), aliasing=aliasing, is_tame=is_tame)
        args |= zip(wanted, made, strict=True)
        self._fuel -= 4 * size
        return Call(self._name, tuple(args[at] for at in sorted(args)))

    def _tried(self, numbers: _Numbers, *, aliasing: float = 0, is_tame: bool = False) -> Call | None:
        if not (call := self._call(numbers, aliasing=aliasing, is_tame=is_tame)):
            return None
        limits = replace(FUZZ_LIMITS, fuel=self._fuel)
        outcome = language(self._case.ir).interpret(replace(self._case, calls=(call,)), limits)
        result = outcome.results[-1]
        self._fuel = 0 if result.status is Status.UNSUPPORTED else self._fuel - outcome.fuel_used
        if result.ends_run:
            self.failure = f"reference {result.status}: {result.reason}".removesuffix(": ")
        return None if result.ends_run else call


def _sizes_of(form: ArrayForm) -> tuple[int | None, ...]:
    return (None,) if form.sizes is None else form.sizes


def _numbers_of(shape: Shape) -> list[bool]:
    if isinstance(shape, ArrayShape):
        return [True] * _sizes_of(shape.form).count(None)
    return [False] * (shape.kind is Kind.INT and not shape.lanes)
