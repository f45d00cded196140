"""Draws the functions of a case, then calls on which they are defined."""

from collections.abc import Callable
from functools import partial

from difftest.generators.choices import Choices
from difftest.generators.ssa import functions
from difftest.generators.ssa.guards import with_guards
from difftest.generators.ssa.rehearsal import Rehearsal
from difftest.generators.ssa.sketch import Form, Function, Role, Sketch
from difftest.generators.ssa.swarm import Swarm
from difftest.generators.ssa.target import Ability, Target
from difftest.generators.ssa.writer import Writer
from difftest.generators.values import boundary_arguments
from difftest.model.cases import Call

_CALLS_PER_EXPORT = 12
_STEPS_PER_CALL = 4_000
_STEPS_PER_CASE = 9_000
_SMALL_FUNCTION = 16  # statements; up to here it is better to lose a call than to add a guard
_VECTOR_FACTORS = (4, 8, 16, 32, 32, 64, 128)


class _Draft:
    def __init__(self, choices: Choices, target: Target) -> None:
        self.choices = choices
        self.swarm = Swarm(choices, target)
        self.sketch = Sketch()
        self.exports: list[Writer] = []

    def add(self, role: Role, write: Callable[[Writer], None]) -> int:
        """Gives about how many instructions the function has."""
        name = f"f{len(self.exports)}" if role is Role.EXPORT else f"helper{len(self.sketch.functions)}"
        writer = Writer(self.choices, self.swarm, self.sketch, Function(name, role))
        write(writer)
        self.sketch.functions.append(writer.function)
        if role is Role.EXPORT:
            self.exports.append(writer)
        return writer.written + 1

    def probes(self, size: int) -> None:
        size //= 2  # a function costs a compiler as much as several instructions
        while size > 0:
            size -= self.add(Role.EXPORT, functions.probe)

    def kernels(self, size: int) -> None:
        size //= 4  # and unrolling multiplies a loop
        while size > 0:
            size -= self.add(Role.EXPORT, functions.kernel)

    def small_functions(self, size: int) -> None:
        size //= 2
        while size > 0:
            size -= self.add(Role.EXPORT, partial(functions.body, size=self.choices.between(4, 20)))

    def program(self, size: int) -> None:
        choices = self.choices
        size = size * choices.pick((2, 3, 4, 6)) // 6
        for _ in range(choices.below(4) if self.swarm.can(Ability.CALLS) else 0):
            if Form.CHOICE in self.swarm.target.forms and choices.chance(0.15):
                size -= self.add(Role.HELPER, functions.recursion)
            else:
                size -= self.add(
                    Role.HELPER, partial(functions.body, size=choices.between(1, max(size // 6, 1)))
                )
        self.add(Role.EXPORT, partial(functions.body, size=max(size, 2)))


def draw_case(choices: Choices, target: Target, size: int) -> tuple[Sketch, tuple[Call, ...]]:
    """The sketch has its guards, and is defined on the calls."""
    draft = _Draft(choices, target)
    kernel_weight = 4 if Form.FOR in target.forms else 0
    kinds = [
        (draft.probes, 9),
        (draft.kernels, kernel_weight),
        (draft.small_functions, 3),
        (draft.program, 4),
    ]
    choices.weighted(kinds)(max(size, 4))
    rehearsal = Rehearsal(draft.sketch, stray_poison=draft.swarm.stray_poison)
    calls: list[Call] = []
    for writer in draft.exports:
        calls += _draw_calls(writer, rehearsal, _STEPS_PER_CASE // len(draft.exports))
    for function in draft.sketch.functions:
        function.statements = with_guards(function.statements)
    return draft.sketch, tuple(calls)


def _draw_calls(writer: Writer, rehearsal: Rehearsal, steps: int) -> list[Call]:
    function, end = writer.function, rehearsal.steps + steps
    wanted = _CALLS_PER_EXPORT if function.params else 1
    kept: dict[tuple[int, ...], None] = {}
    for attempt in range(3 * wanted):
        if len(kept) == wanted or (rehearsal.steps > end and (len(kept) > 2 or attempt > wanted)):
            break
        arguments = _draw_arguments(writer)
        repairing = writer.written > _SMALL_FUNCTION or attempt > 3 * len(kept) + wanted // 3
        if arguments not in kept and rehearsal.attempt(
            function, arguments, _STEPS_PER_CALL, repairing=repairing
        ):
            kept[arguments] = None
    return [Call(function.name, arguments) for arguments in kept]


def _draw_arguments(writer: Writer) -> tuple[int, ...]:
    params = writer.function.params
    drawn = boundary_arguments(writer.choices, [param.shape for param in params], writer.pool)
    return tuple(
        _trip_count(writer.choices, writer.trip_counts[param]) if param in writer.trip_counts else bits
        for param, bits in zip(params, drawn, strict=True)
    )


def _trip_count(choices: Choices, most: int) -> int:
    """Often none or one, and often next to a multiple of what one vectorised trip does."""
    factors = [factor for factor in _VECTOR_FACTORS if factor <= most + 1]
    if factors and choices.chance(0.6):
        return min(choices.pick(factors[-4:]) + choices.pick((0, -1, 1)), most)
    return choices.below(3) if choices.chance(0.45) else choices.between(0, most)
