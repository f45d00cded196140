"""Switches that could be a table, a formula, a test of bits or a smaller switch."""

from collections.abc import Callable
from functools import partial

from difftest.generators.ssa.arithmetic import any_extreme, begin, scalar, small_constant
from difftest.generators.ssa.branches import choose
from difftest.generators.ssa.grammar import Ability
from difftest.generators.ssa.results import finish
from difftest.generators.ssa.sketch import BOOL, Constant, Value, integer
from difftest.generators.ssa.writer import Writer
from difftest.ir.numerics.integers import sign_bit, wrap
from difftest.model.values import Shape


def _keys(writer: Writer, shape: Shape) -> list[int]:
    """Evenly spaced, perhaps with holes and across an edge of the type, or powers of two."""
    choices, count = writer.choices, writer.choices.pick((2, 3, 4, 4, 5, 6, 8))
    first = choices.pick((0, 0, 1, choices.below(64), -choices.below(count + 1)))
    first += sign_bit(shape.bits) * choices.chance(0.15)
    step, kind = choices.pick((1, 1, 1, 1, 2, 4, 3, 1 << shape.bits - 2)), choices.below(8)
    places = sorted(choices.sample(range(count + choices.between(1, 4)), count)) if kind > 4 else range(count)
    keys = (1 << at if kind == 0 else first + at * step for at in places)
    return list(dict.fromkeys(wrap(key, shape.bits) for key in keys))


def _selector(writer: Writer, shape: Shape, keys: list[int]) -> Value:
    """It hits each key and just misses it. An optimiser may know its range."""
    choices, kind = writer.choices, writer.choices.below(8)
    shift = choices.between(1, 9) * (kind == 7)
    numbers = [*keys, *keys, *(key + choices.pick((1, -1, sign_bit(shape.bits), 64, 32)) for key in keys)]
    value = writer.param_among(shape, [number - shift for number in numbers])
    if kind == 6:
        return writer.compute("and", value, (1 << max(keys).bit_length()) - 1)
    if kind == 5:
        return any_extreme(writer, value, writer.number(shape, keys[-1] + choices.below(2)))
    return writer.compute("add", value, shift) if shift else value


def _column(writer: Writer, selector: Value) -> Callable[[int], Value]:
    """What a result is for each key: a line that may wrap, one of a few values, the key, or anything."""
    choices, kind = writer.choices, writer.choices.below(6)
    shape = choices.pick((selector.shape, writer.shape(), scalar(writer), BOOL))
    if kind < 2 and not shape.is_float:
        first = small_constant(writer, shape).bits
        slope = choices.pick((1, -1, 2, small_constant(writer, shape).bits, sign_bit(shape.bits) // 2 + 1))
        return lambda key: writer.number(shape, first + slope * key + choices.chance(0.03))
    if kind == 2:
        return lambda key: choices.pick((writer.number(selector.shape, key), selector))
    few = [small_constant(writer, shape) for _ in range(2 if kind < 5 else 8)]
    return lambda _: writer.invariant(shape, 0) if choices.chance(0.03) else choices.pick(few)


def table(writer: Writer) -> None:
    choices = writer.choices
    begin(writer, 0.2)
    is_tiny = writer.swarm.can(Ability.ODD_WIDTHS) and choices.chance(0.2)
    shape = integer(choices.between(2, 5)) if is_tiny else scalar(writer)
    keys = _keys(writer, shape)
    selector = _selector(writer, shape, keys)
    columns = [_column(writer, selector) for _ in range(choices.pick((1, 1, 2)))]

    def arm(key: int) -> list[Value]:
        return [column(key) for column in columns]

    default = arm(keys[-1] + 1)
    if choices.chance(0.3):
        default = [writer.invariant(it.shape, 0) for it in default]
    results = choose(writer, selector, [lambda: default, *(partial(arm, key) for key in keys)], tuple(keys))
    for result in results:
        writer.offer(result)
    if isinstance(default[0], Constant) and choices.chance(0.3):
        writer.compare(results[0], default[0])
    finish(writer)
