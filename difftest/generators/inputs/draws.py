"""The decisions of one attempt. Each has a label, so that a later attempt can repeat all but a few."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, TypeAlias

from difftest.generators.values import ValuePool, related_value
from difftest.ir.numerics import lanes
from difftest.ir.numerics.floats import format_of
from difftest.ir.numerics.integers import ones, sign_bit, wrap
from difftest.model.choices import Choices
from difftest.model.values import Kind, Shape
from difftest.model.world import BLOCK_NAMES, Input, address_of

_MOST_RECALLED = 40  # decisions, from which a new number may be derived


class Aim(NamedTuple):
    """Where a pointer points."""

    base: int | str  # a block's number, or a symbol
    offset: int


Decision: TypeAlias = Input | Aim | bool  # an Input of pointer type is null or poison
Decisions: TypeAlias = Mapping[Hashable, Decision]


@dataclass(frozen=True)
class Style:
    """How one attempt leans. Values that lean alike are far likelier to be defined together."""

    small: float = 1.0  # the chance of a number that suits an index or a count
    extreme: float = 0.0
    poison: float = 0.0
    odd_pointer: float = 0.0  # null, misaligned, or into memory that another pointer has
    margin: int = 0  # the bytes before a new pointer
    eventful: float = (
        0.0  # the chance that a declared function writes, or a public global is not as it starts
    )
    halting: float = 0.0  # that a declared function does not return

    @classmethod
    def drawn(cls, choices: Choices) -> "Style":
        small, extreme = choices.pick(
            ((1.0, 0.0), (0.9, 0.0), (0.5, 0.2), (0.0, 0.0), (0.0, 0.0), (0.0, 1.0))
        )
        return cls(
            small,
            extreme,
            poison=choices.pick((0.0,) * 7 + (0.3,)),
            odd_pointer=choices.pick((0.0, 0.15, 0.4, 0.8)),
            margin=choices.pick((0, 0, 0, 64, 4096)),
            eventful=choices.pick((0.0, 0.4, 0.9)),
            halting=choices.pick((0.0, 0.0, 0.0, 0.1, 0.4)),
        )


class Draws:
    def __init__(
        self, choices: Choices, pool: ValuePool, style: Style, inherited: Decisions, symbols: Sequence[str]
    ) -> None:
        self.style = style
        self.made: dict[Hashable, Decision] = {}  # in the order of their use
        self._choices, self._pool, self._inherited, self.symbols = choices, pool, inherited, symbols
        self._blocks = {it.base for it in inherited.values() if isinstance(it, Aim)}
        self.address_bits = 0  # integers of this width are sometimes addresses
        self.may_poison_memory = True
        self.block_bytes = 0  # the most that a block grows to

    def chance(self, label: Hashable, probability: float) -> bool:
        decision = self._earlier(label)
        self.made[label] = decision if isinstance(decision, bool) else self._choices.chance(probability)
        return bool(self.made[label])

    def number(self, label: Hashable, shape: Shape, likely: Sequence[int] = ()) -> int:
        """An input. `likely` has values that a promise allows."""
        decision = self._earlier(label)
        if not isinstance(decision, Input) or decision.shape != shape:
            is_led = likely and self._choices.chance(0.8)
            bits = (
                lanes.splat(self._choices.pick(likely), shape.lane_bits, shape.lanes or 1) if is_led else None
            )
            decision = Input(shape, self._poisoned(self._number(shape) if bits is None else bits, shape))
        self.made[label] = decision
        return decision.bits

    def pointer(self, label: Hashable, shape: Shape, depth: int, *, is_fresh: bool) -> Aim | Input:
        """`depth` is the number of pointers that were followed to get to this one."""
        decision = self._earlier(label)
        if not isinstance(decision, Aim) and not (isinstance(decision, Input) and decision.shape == shape):
            decision = self._pointer(shape, is_fresh, depth)
        self.made[label] = decision
        return decision

    def _earlier(self, label: Hashable) -> Decision | None:
        return self.made.get(label, self._inherited.get(label))

    def _number(self, shape: Shape) -> int:
        choices, style = self._choices, self.style
        if shape.bits == self.address_bits and shape.kind is Kind.INT and choices.chance(0.5):
            return address_of(self._unused_block(), 0, self.address_bits)
        if choices.chance(0.15) and (alike := [it.bits for it in self._numbers() if it.shape == shape]):
            return related_value(choices, shape, choices.pick(alike) & ones(shape.bits))
        for chance, draw in ((style.extreme, _extreme), (style.small, _small)):
            if choices.chance(chance):
                return lanes.join(
                    (draw(choices, shape.lane) for _ in range(shape.lanes or 1)), shape.lane_bits
                )
        return self._pool.draw(shape, 0.45)

    def _numbers(self) -> Iterator[Input]:
        return (it for it in islice(reversed(self.made.values()), _MOST_RECALLED) if isinstance(it, Input))

    def _poisoned(self, bits: int, shape: Shape) -> int:
        if not self._choices.chance(self.style.poison):
            return bits
        chosen = self._choices.bits(shape.lanes or 1) or 1
        mask = lanes.join((-(chosen >> lane & 1) for lane in range(shape.lanes or 1)), shape.lane_bits)
        return mask << shape.bits | bits & ~mask

    def _pointer(self, shape: Shape, is_fresh: bool, depth: int) -> Aim | Input:
        choices, style = self._choices, self.style
        is_end = choices.chance(0.15 * (depth - 1))  # a list that is followed to its end must have one
        if is_end or shape.lane_bits < 32 or choices.chance(style.poison / 2):
            return Input(shape, self._poisoned(0, shape))
        if not choices.chance(style.odd_pointer) and len(self._blocks) < len(BLOCK_NAMES):
            return Aim(self._unused_block(), style.margin)
        earlier = [it for it in self.made.values() if isinstance(it, Aim)]
        way = choices.below(10)
        if way < 2 or is_fresh:
            return Input(shape, 0)
        if way < 5 and earlier:
            return choices.pick(earlier)
        if way < 8 and earlier:
            base, offset = choices.pick(earlier)
            distance = choices.pick((1, 2, 4, 4, 4, 8, 8, 8, 12, 16, 24, 32, 64))
            return Aim(
                base, offset - distance if distance <= offset and choices.chance(0.5) else offset + distance
            )
        if way % 2 and self.symbols:
            return Aim(choices.pick(self.symbols), choices.pick((0, 0, 0, 4, 8)))
        return Aim(
            self._unused_block(), style.margin + choices.pick((1, 2, 4, 8, 16, 4 * choices.below(16), 60))
        )

    def _unused_block(self) -> int:
        number = next((it for it in range(len(BLOCK_NAMES)) if it not in self._blocks), 0)
        self._blocks.add(number)
        return number


def _small(choices: Choices, lane: Shape) -> int:
    # Some counts are long enough for a vectorised loop's body to run.
    number = choices.between(5, 70) if choices.chance(0.3) else choices.below(5)
    if not lane.is_float:
        return wrap(number, lane.bits)
    form = format_of(lane)
    magnitude = form.compose(number + 1, -choices.below(3))
    return form.negate(magnitude) if choices.chance(0.3) else magnitude


def _extreme(choices: Choices, lane: Shape) -> int:
    if lane.is_float:
        form = format_of(lane)
        magnitude = choices.pick((0, 0, form.one, form.infinity, form.nan))
        return form.negate(magnitude) if choices.chance(0.4) else magnitude
    return choices.pick((1, 0, ones(lane.bits), sign_bit(lane.bits), sign_bit(lane.bits) - 1))
