"""Draws arguments for each export, and keeps those on which the rehearsal finds it defined."""

from collections import defaultdict
from collections.abc import Sequence

from difftest.generators.choices import Choices
from difftest.generators.ssa.rehearsal import Rehearsal, is_always_defined
from difftest.generators.ssa.sketch import Function
from difftest.generators.ssa.writer import Writer
from difftest.generators.values import Literal, boundary_value, related_value
from difftest.model.values import Shape

Arguments = tuple[int, ...]

_CALLS_PER_EXPORT = 12
_FEWEST_CALLS = 3
_STEPS_PER_CALL = 3_000
_STEPS_PER_CASE = 6_000
_SMALL_FUNCTION = 16  # statements; up to here it is better to lose a call than to add a guard
_PALETTE_SIZE = 48
_VECTOR_FACTORS = (4, 8, 16, 32, 32, 64, 128)


def draw_calls(exports: Sequence[Writer]) -> dict[Function, list[Arguments]]:
    """The calls must be made in this order, since they share memory."""
    first = exports[0]
    rehearsal, drawer = Rehearsal(first.sketch, first.swarm), _ArgumentDrawer(first.choices)
    steps = _STEPS_PER_CASE // len(exports)
    return {writer.function: _calls_of(writer, drawer, rehearsal, steps) for writer in exports}


def _calls_of(writer: Writer, drawer: "_ArgumentDrawer", rehearsal: Rehearsal, steps: int) -> list[Arguments]:
    function, end = writer.function, rehearsal.steps + steps
    wanted = min(_CALLS_PER_EXPORT, 1 << sum(param.shape.bits for param in function.params))
    is_safe = is_always_defined(function)
    is_small = writer.written <= _SMALL_FUNCTION and not writer.has_loops
    kept: dict[Arguments, None] = {}
    for attempt in range(2 * wanted + 1):
        is_enough = len(kept) >= _FEWEST_CALLS or attempt > _FEWEST_CALLS * (1 if kept else 2)
        if len(kept) == wanted or (rehearsal.steps > end and is_enough):
            break
        arguments = drawer.draw(writer)
        repairing = not is_small or attempt >= 2 * len(kept) + min(wanted - 1, 4)
        if arguments not in kept and (
            is_safe or rehearsal.attempt(function, arguments, _STEPS_PER_CALL, repairing=repairing)
        ):
            kept[arguments] = None
    return list(kept)


class _ArgumentDrawer:
    """Drawing a boundary value costs more than using it, so a case's functions share a palette of them."""

    def __init__(self, choices: Choices) -> None:
        self._choices = choices
        self._palettes: dict[Shape, list[int]] = defaultdict(list)

    def draw(self, writer: Writer) -> Arguments:
        drawn: list[Literal] = []
        arguments = []
        for param in writer.function.params:
            if param in writer.trip_counts:
                arguments.append(self._trip_count(writer.trip_counts[param]))
                continue
            shape = writer.cut_params.get(param, param.shape)
            drawn.append(Literal(shape, writer.swarm.tamed(shape, self._value(writer, shape, drawn))))
            spare = self._choices.bits(param.shape.bits - shape.bits) if shape is not param.shape else 0
            arguments.append(drawn[-1].bits | spare << shape.bits)
        return tuple(arguments)

    def _value(self, writer: Writer, shape: Shape, drawn: list[Literal]) -> int:
        choices = self._choices
        kind = choices.below(10)
        if kind >= 7 and writer.pool.literals:
            return writer.pool.draw(shape, relatedness=1)
        if kind in (5, 6) and (alike := [bits for other, bits in drawn if other == shape]):
            return related_value(choices, shape, choices.pick(alike))
        palette = self._palettes[shape]
        position = choices.below(_PALETTE_SIZE)
        if position < len(palette):
            return palette[position]
        palette.append(boundary_value(choices, shape))
        return palette[-1]

    def _trip_count(self, most: int) -> int:
        """Often none or one, and often next to a multiple of what one vectorised trip does."""
        choices = self._choices
        factors = [factor for factor in _VECTOR_FACTORS if factor <= most + 1]
        if factors and choices.chance(0.6):
            return min(choices.pick(factors[-4:]) + choices.pick((0, -1, 1)), most)
        return choices.below(3) if choices.chance(0.45) else choices.between(0, most)
