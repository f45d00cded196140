"""The calls to make on an export, with arguments that suit what its code does with them."""

from collections.abc import Iterator

from difftest.generators.values import boundary_arguments, related_value
from difftest.generators.wasm.draft import HEAPS_PER_ROUND
from difftest.generators.wasm.operands import RARE_TURNS
from difftest.generators.wasm.scope import Scope
from difftest.ir.wasm import ValType, shape_of

_FEWEST_CALLS = 8
_MOST_CALLS = 16
_CALLS_OF_A_THEME = 6
_CALLS_THAT_COLLECT = 4  # each of which writes megabytes
_STEPS_FOR_ALL_CALLS = 6000


def argument_lists(scope: Scope, share: float) -> Iterator[tuple[int, ...]]:
    """`share` is this export's part of the case."""
    count = max(_FEWEST_CALLS, int(share * min(_MOST_CALLS, _STEPS_FOR_ALL_CALLS // (scope.cost + 1))))
    if scope.swarm.is_theme:
        count = min(RARE_TURNS, max(_CALLS_OF_A_THEME, scope.rare_turns + 2))
    if scope.draft.heaps_to_fill < HEAPS_PER_ROUND:
        count = _CALLS_THAT_COLLECT
    for turn in range(count if scope.params else 2):
        yield _arguments(scope, turn)


def _arguments(scope: Scope, turn: int) -> tuple[int, ...]:
    choices = scope.choices
    shapes = [choices.pick(param.views) if param.views else shape_of(param.type) for param in scope.params]
    drawn = boundary_arguments(choices, shapes, scope.draft.pool)
    all_equal = choices.chance(0.12)
    first_of_type: dict[ValType, int] = {}
    args = []
    for param, shape, bits in zip(scope.params, shapes, drawn, strict=True):
        if param.hints and choices.chance(0.35):
            bits = choices.pick(param.hints)
            bits = related_value(choices, shape, bits) if choices.chance(0.6) else bits
        if all_equal:
            bits = first_of_type.setdefault(param.type, bits)
        args.append(turn if param is scope.turn else bits)
    return tuple(args)
