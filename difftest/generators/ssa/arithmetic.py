"""Plain arithmetic as in C programs, on values that keep their type and seldom collapse to a constant."""

from collections.abc import Callable, Sequence

from difftest.generators.ssa.grammar import Ability
from difftest.generators.ssa.idioms import expression
from difftest.generators.ssa.sketch import I32, I64, Constant, Value, integer
from difftest.generators.ssa.writer import Writer
from difftest.ir.numerics.floats import FORMAT_OF_WIDTH
from difftest.ir.numerics.integers import ones, sign_bit
from difftest.model.values import Kind, Shape

# What the code of this module, and of the kinds that are built on it, uses without asking.
BASICS = ("add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr", "select", "zext", "sext", "trunc")
_WIDTHS = (32, 32, 32, 64, 64, 16, 8)
_PADDED_WIDTHS = (24, 48, 40, 24, 7, 12, 31, 33)  # that do not fill their place in an array
_C_FLOATS = (32, 64)
_EXTREMES = {"smin": "slt", "smax": "sgt", "umin": "ult", "umax": "ugt"}


def begin(writer: Writer, float_share: float = 0.5, odd_share: float = 0) -> Shape:
    """Gives the function one chief type. As from a C compiler, most flags that hold may be set."""
    shape, can = scalar(writer, float_share), writer.swarm.can
    if can(Ability.ODD_WIDTHS) and can(Ability.VIEWS) and writer.choices.chance(odd_share):
        shape = integer(writer.choices.pick(_PADDED_WIDTHS))
    writer.shapes, writer.eagerness = [shape], 0.3
    if writer.choices.chance(0.35):
        writer.flag_share = 0.8
    return shape


def c_floats(writer: Writer) -> list[Shape]:
    return [Shape(Kind.FLOAT, width) for width in _C_FLOATS if width in writer.swarm.grammar.float_widths]


def scalar(writer: Writer, float_share: float = 0) -> Shape:
    """The share is of the cases that have floats."""
    if writer.swarm.float_widths and c_floats(writer) and writer.choices.chance(float_share):
        return writer.choices.pick(c_floats(writer))
    return integer(writer.choices.pick(_WIDTHS))


def small_constant(writer: Writer, shape: Shape) -> Constant:
    choices = writer.choices
    if choices.chance(0.3):
        return writer.literal(shape)
    number = choices.between(1, 17) * choices.pick((1, 1, -1))
    if shape.kind is Kind.FLOAT:
        number = FORMAT_OF_WIDTH[shape.lane_bits].compose(abs(number), -choices.below(3))
    return writer.constant(shape, writer.number(shape, number).bits)


def condition(writer: Writer, value: Value, others: Sequence[Value] = ()) -> Value:
    """One that holds for some values and not for others."""
    choices, shape, kind = writer.choices, value.shape, writer.choices.below(6)
    rivals = [other for other in others if other.shape == shape and other is not value]
    if kind < 2 and rivals:
        return writer.test(writer.predicate(shape), value, choices.pick(rivals))
    if kind == 5 and shape.kind is Kind.INT:
        bits = writer.compute("and", value, choices.pick((1, 3, 2, 7)))
        return writer.test(choices.pick(("eq", "ne")), bits, 0)
    if kind == 4:
        return writer.test(writer.predicate(shape), value, writer.invariant(shape, 0.1))
    seen = Constant(shape, 0, value) if choices.chance(0.6) and not isinstance(value, Constant) else 0
    return writer.test(writer.predicate(shape), value, seen)


def extreme(writer: Writer, name: str, left: Value, right: Value) -> Value:
    """An integer minimum or maximum, as an operator or spelled out."""
    if writer.swarm.grammar.supports(name, left.shape, left.shape) and writer.choices.chance(0.7):
        return writer.hidden(name, [left, right])
    return writer.hidden("select", [writer.test(_EXTREMES[name], left, right), left, right])


def any_extreme(writer: Writer, left: Value, right: Value) -> Value:
    return extreme(writer, writer.choices.pick(list(_EXTREMES)), left, right)


def converted(writer: Writer, value: Value, shape: Shape) -> Value:
    """A literal if there is no way to convert it."""
    if not writer.can_convert(value.shape, shape):
        return writer.literal(shape)
    value = writer.convert(value, shape)
    writer.use([value])
    return value


def combined(writer: Writer, left: Value, right: Value) -> Value:
    shape = left.shape
    names = ("fadd", "fmul", "fsub") if shape.is_float else ("add", "xor", "sub", "mul", "add", "and", "or")
    operands = [left, converted(writer, right, shape)]
    return writer.hidden(writer.one_of(names, shape), operands[:: writer.choices.pick((1, 1, -1))])


def _widened(writer: Writer, left: Value, right: Value) -> Value:
    """Worked out in a wider type and cut back: an average, a high half, a saturated result or a distance."""
    choices, shape, signed = writer.choices, left.shape, writer.choices.chance(0.5)
    if shape.lane_bits > I32.bits or shape.lanes:
        return combined(writer, left, right)
    wide = I32 if shape.bits < I32.bits and choices.chance(0.8) else I64
    name, kind = choices.pick(("add", "mul", "sub")), choices.below(4)
    left, right = (writer.resize(it, wide, signed=signed != choices.chance(0.1)) for it in (left, right))
    value = writer.compute(name, left, right)
    if kind == 1:
        value = writer.compute("add", value, 1) if choices.chance(0.4) else value
        count = choices.pick((1, shape.bits, shape.bits - 1, choices.below(wide.bits)))
        value = writer.compute(choices.pick(("lshr", "ashr")), value, count)
    elif kind == 2:
        low, high = (-sign_bit(shape.bits), sign_bit(shape.bits) - 1) if signed else (0, ones(shape.bits))
        value = extreme(writer, "smin", value, writer.number(wide, high + choices.pick((0, 0, 0, 1, -1))))
        value = extreme(writer, "smax", value, writer.number(wide, low))
    elif kind == 3:
        value = _operator(writer, ("abs", "ctpop", "ctlz", "cttz"), value)
    return writer.resize(value, shape)


def _operator(writer: Writer, names: Sequence[str], *operands: Value) -> Value:
    """The first operand stands in if there is none of them."""
    shape = operands[0].shape
    name = writer.one_of(names, shape)
    return writer.hidden(name, operands) if writer.swarm.grammar.supports(name, shape, shape) else operands[0]


def _any_expression(writer: Writer, value: Value) -> Value:
    outer, writer.shapes = writer.shapes, [value.shape]
    result = converted(writer, expression(writer, writer.offer(value)), value.shape)
    writer.shapes = outer
    return result


def _worked_once(writer: Writer, value: Value, others: Sequence[Value]) -> Value:
    choices, shape = writer.choices, value.shape

    def other() -> Value:
        if others and choices.chance(0.6):
            return converted(writer, choices.pick(others), shape)
        return small_constant(writer, shape) if choices.chance(0.7) else writer.invariant(shape, 0)

    def chosen() -> Value:
        arms = [value, other()][:: choices.pick((1, -1))]
        return writer.hidden("select", [condition(writer, value, others), *arms])

    ways: list[tuple[Callable[[], Value], int]] = [
        (lambda: combined(writer, value, other()), 12),
        (chosen, 2),
        (lambda: _any_expression(writer, value), 2),
    ]
    if shape.is_float:
        ways += [
            (lambda: _operator(writer, ("fneg", "fabs", "floor", "ftrunc"), value), 2),
            (
                lambda: _operator(
                    writer, ("minnum", "maxnum", "minimum", "copysign", "fdiv"), value, other()
                ),
                2,
            ),
        ]
    else:
        shifts, divisions = ("shl", "lshr", "ashr"), ("udiv", "sdiv", "urem", "srem")
        saturating = ("uadd.sat", "usub.sat", "sadd.sat", "ssub.sat")
        ways += [
            (lambda: writer.compute(choices.pick(shifts), value, choices.below(shape.lane_bits // 2 + 1)), 3),
            (lambda: any_extreme(writer, value, other()), 2),
            (lambda: _widened(writer, value, other()), 4),
            (lambda: _operator(writer, divisions, value, small_constant(writer, shape)), 1),
            (lambda: _operator(writer, saturating, value, other()), 1),
            (lambda: _operator(writer, ("abs", "ctpop", "bswap"), value), 1),
        ]
    return choices.weighted(ways)()


def worked(writer: Writer, value: Value, others: Sequence[Value] = (), steps: int | None = None) -> Value:
    """The value after a few steps, which may bring in the others."""
    for _ in range(writer.choices.pick((1, 1, 2, 3)) if steps is None else steps):
        value = _worked_once(writer, value, others)
    writer.use([value])
    return value
