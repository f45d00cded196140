"""Draws arguments for each export, and keeps those on which the repairer finds it defined."""

from collections.abc import Sequence

from difftest.generators.ssa.arguments import ROWS, ArgumentDrawer, Arguments
from difftest.generators.ssa.sketch import Function, Role
from difftest.generators.ssa.ub_repair import UBRepairer, is_always_defined
from difftest.generators.ssa.writer import Writer

_FEWEST_CALLS = 3
_STEPS_PER_CALL = 5_000
_STEPS_PER_CASE = 10_000
_SMALL_FUNCTION = 16  # statements; up to here it is better to lose a call than to add a guard


def draw_calls(exports: Sequence[Writer], most: int) -> dict[Function, list[Arguments]]:
    """The calls must be made in this order, since they share memory."""
    first = exports[0]
    repairer, drawer = UBRepairer(first.sketch, first.swarm), ArgumentDrawer(first.choices)
    for function in [it for it in first.sketch.functions if it.role is Role.CONSTRUCTOR]:
        if not repairer.attempt(function, (), _STEPS_PER_CALL, repairing=True):
            first.sketch.functions.remove(function)
    steps = _STEPS_PER_CASE // len(exports)
    return {writer.function: _calls_of(writer, drawer, repairer, steps, most) for writer in exports}


def _calls_of(
    writer: Writer, drawer: ArgumentDrawer, repairer: UBRepairer, steps: int, most: int
) -> list[Arguments]:
    function, end = writer.function, repairer.steps + steps
    has_lanes = any(param.shape.lanes for param in function.params)
    wanted = min(ROWS // 2, most) if has_lanes or writer.has_loops else most
    rows = drawer.rows(writer, wanted)
    bits = sum(writer.cut_params.get(param, param.shape).bits for param in function.params)
    wanted = min(wanted, 2 << bits)  # twice the number of inputs, since rows repeat
    is_safe = is_always_defined(function)
    is_small = writer.written <= _SMALL_FUNCTION and not writer.has_loops
    kept: dict[Arguments, None] = {}
    for attempt in range(2 * wanted):
        is_enough = len(kept) >= _FEWEST_CALLS or attempt > _FEWEST_CALLS * (1 if kept else 2)
        is_through = attempt >= wanted and 2 * len(kept) >= wanted
        if is_through or (repairer.steps > end and is_enough):
            break
        arguments = next(rows)
        repairing = not is_small or attempt >= 3 * len(kept) + min(wanted - 1, 5)
        if arguments not in kept and (
            is_safe or repairer.attempt(function, arguments, _STEPS_PER_CALL, repairing=repairing)
        ):
            kept[arguments] = None
            is_safe = is_safe or (len(kept) == 1 and is_always_defined(function))  # once its echoes are known
    return list(kept)
