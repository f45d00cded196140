"""Changes to decisions that may turn one of an attempt's conditions the other way, or just to its edge."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Set
from typing import TypeAlias

from difftest.generators.inputs.attempts import Attempt, Comparison, Meeting
from difftest.generators.inputs.draws import Aim, Decision, Decisions
from difftest.ir.llvm.instructions import Compare
from difftest.ir.numerics import lanes
from difftest.ir.numerics.floats import format_of
from difftest.ir.numerics.integers import ones, signed, wrap
from difftest.model.choices import Choices
from difftest.model.values import Kind, Shape
from difftest.model.world import Input

_MOST_SOLVINGS = 3  # of one condition
_MOST_CHANGES = 4  # in one solving
_Change: TypeAlias = tuple[Hashable, Decision]


class Solver:
    def __init__(self, choices: Choices, seen: Set[Hashable]) -> None:
        """`seen` grows with the features of all attempts."""
        self._choices, self._seen = choices, seen
        self._solved = Counter[Hashable]()

    def solutions(self, tried: Attempt) -> Iterator[Decisions]:
        numbers = {
            label: it
            for label, it in tried.decisions.items()
            if isinstance(it, Input) and it.shape.kind is not Kind.ADDRESS
        }
        for comparison in tried.comparisons:
            if self._solved[comparison.site] >= _MOST_SOLVINGS or self._is_exhausted(comparison.site):
                continue
            self._solved[comparison.site] += 1
            if isinstance(comparison, Meeting):
                changes = list(self._meetings(comparison, tried.decisions))
            else:
                changes = list(_substitutions(comparison, numbers)) or list(
                    self._guesses(comparison, numbers)
                )
            yield from ({**tried.decisions, label: new} for label, new in changes[-_MOST_CHANGES:])

    def _is_exhausted(self, site: Hashable) -> bool:
        if not isinstance(site, Compare):  # a switch and one of its keys
            return site in self._seen
        outcomes = sum((site, outcome, is_equal) in self._seen for outcome in (0, 1) for is_equal in (0, 1))
        return outcomes >= (2 if site.predicate in ("eq", "ne") else 3)

    def _meetings(self, meeting: Meeting, decisions: Decisions) -> Iterator[_Change]:
        """An input that is one of the pointers becomes the other, or lies some turns of a loop further."""
        for own, other in ((meeting.left, meeting.right), (meeting.right, meeting.left)):
            starts = (it.offset for it in decisions.values() if isinstance(it, Aim) and it.base == other.base)
            way = other.offset - next(starts, 0)
            for label in (label for label, it in decisions.items() if isinstance(it, Aim) and it == own):
                offsets = (other.offset, other.offset + way * self._choices.between(1, 24))
                yield from ((label, Aim(other.base, it)) for it in offsets if it >= 0)

    def _guesses(self, comparison: Comparison, numbers: Mapping[Hashable, Input]) -> Iterator[_Change]:
        """No input is compared as it is, so one may have been added to, or masked."""
        _, width, left, right = comparison
        distance = signed(wrap(right - left, width), width)
        for label in self._choices.sample(list(numbers)[-4:], 2):
            shape, bits = numbers[label]
            for new in (bits + distance, self._choices.pick((bits - distance, bits ^ left ^ right))):
                yield label, _input(shape, wrap(new, shape.bits))


def _substitutions(comparison: Comparison, numbers: Mapping[Hashable, Input]) -> Iterator[_Change]:
    """Where an input is one side of the comparison, it becomes the other side, or its neighbour."""
    _, width, left, right = comparison
    for label, (shape, bits) in numbers.items():
        mask = ones(min(width, shape.lane_bits))
        for other in (other for own, other in ((left, right), (right, left)) if not (own ^ bits) & mask):
            for step in (1, -1, 0):
                lane = wrap(signed(other, width) + step, shape.lane_bits)
                yield label, _input(shape, lanes.splat(lane, shape.lane_bits, shape.lanes or 1))


def _input(shape: Shape, bits: int) -> Input:
    """A neighbour of an `x86_fp80` may be no number, and LLVM changes such a one wherever it is a literal."""
    if shape.is_float:
        parts = lanes.split(bits, shape.lane_bits, shape.lanes or 1)
        bits = lanes.join(map(format_of(shape).canonical, parts), shape.lane_bits)
    return Input(shape, bits)
