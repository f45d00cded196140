"""What surrounds a loop: nothing, a test that tells something of its bounds, or another loop."""

from collections.abc import Callable

from difftest.generators.ssa.branches import choose
from difftest.generators.ssa.kernels.counting import Counting, upwards
from difftest.generators.ssa.kernels.loop import Loop, looping
from difftest.generators.ssa.sketch import I64, Constant, Value
from difftest.generators.ssa.writer import Writer
from difftest.model.values import Kind

_ROWS = 3
_MOST_NESTED_TRIPS = 67


def _fact(writer: Writer, counting: Counting, bound: Value) -> Value:
    """It holds on most calls."""
    choices, shape, kind = writer.choices, bound.shape, writer.choices.below(5)
    numbers = writer.candidates.get(bound) or [0, 1, 2, counting.most]
    if kind == 0:
        factor = choices.pick((2, 4, 8, 3))
        is_masked = factor != 3 or not writer.swarm.grammar.supports("urem", shape, shape)
        rest = (
            writer.compute("and", bound, factor - 1) if is_masked else writer.compute("urem", bound, factor)
        )
        return writer.test("eq", rest, 0)
    if kind == 1:  # both ends of a range at once
        return writer.test(
            "ule", writer.compute("add", bound, -min(numbers) - 1), max(numbers) - min(numbers)
        )
    predicate, edge = choices.pick((("ge", min), ("gt", min), ("le", max), ("lt", max)))
    return writer.test(choices.pick("su") + predicate, bound, edge(numbers))


def in_setting(writer: Writer, counting: Counting, trip: Callable[[Loop], None]) -> None:
    """Afterwards, what the loop carried is offered."""
    choices, kind = writer.choices, writer.choices.below(12)
    ends = (counting.limit, counting.start)
    bounds = [it for it in ends if it.shape.kind is Kind.INT and not isinstance(it, Constant)]

    def write(*origins: Value) -> None:
        with looping(writer, counting) as loop:
            loop.origins += origins
            trip(loop)

    if kind == 11 and counting.most <= _MOST_NESTED_TRIPS:
        with looping(writer, upwards(writer, writer.param_among(I64, (_ROWS, _ROWS, 2)), _ROWS)) as rows:
            write(rows.counter, writer.compute("mul", rows.counter, choices.between(2, 4)))
    elif kind == 10:
        write(writer.param_among(I64, (0, 1, 2, 3, 4, 7, 8)))
    elif kind >= 8 and bounds:
        fact = _fact(writer, counting, choices.pick(bounds))
        if choices.chance(0.3):
            fact = writer.compute(
                choices.pick(("and", "and", "or")), fact, _fact(writer, counting, choices.pick(bounds))
            )
        for result in choose(writer, fact, [write, list]):
            writer.offer(result)
    else:
        write()
