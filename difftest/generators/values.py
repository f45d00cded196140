"""Values at the edges of their type, values next to one another, and calls made of both."""

from collections.abc import Iterable, Mapping
from functools import cache

from difftest.ir.numerics import integers, lanes
from difftest.ir.numerics.floats import FORMAT_OF_WIDTH, FloatFormat, format_of
from difftest.model.cases import Call
from difftest.model.choices import Choices
from difftest.model.values import NULL_REFERENCE, Kind, Literal, Shape, Signature

CALLS_PER_EXPORT = 8
_MACHINE_WIDTHS = (8, 16, 32, 64)
_REPEATED_BYTES = (0x55, 0xAA, 0x33, 0x0F, 0xF0, 0x01, 0x80, 0x7F)
VECTOR_LANES = (
    *(Shape(Kind.INT, width) for width in _MACHINE_WIDTHS),
    Shape(Kind.FLOAT, 32),
    Shape(Kind.FLOAT, 64),
)


def boundary_value(choices: Choices, shape: Shape) -> int:
    """Mostly a value at which some operator changes its behaviour, and sometimes any value."""
    if shape.kind in (Kind.REFERENCE, Kind.ADDRESS):
        return NULL_REFERENCE
    if shape.kind is Kind.UNTYPED_VECTOR:
        return boundary_value(choices, _with_lanes(choices, shape))
    if shape.lanes is not None:
        return _boundary_vector(choices, Shape(shape.kind, shape.lane_bits), shape.lanes)
    if shape.is_float:
        return boundary_float(choices, format_of(shape))
    return boundary_integer(choices, shape.lane_bits)


def boundary_integer(choices: Choices, width: int) -> int:
    kind = choices.below(20)
    if kind < 6:
        top = integers.sign_bit(width)
        number = choices.pick((0, 1, -1, top, top - 1, 0, -1, top, top + 1, 2, -2))
    elif kind < 9:
        number = choices.between(-9, 20)
    elif kind < 12:
        number = ((1 << choices.below(width)) + choices.pick((0, 0, -1, 1))) * choices.pick((1, 1, -1))
    elif kind < 14:
        edge = 1 << choices.pick(_MACHINE_WIDTHS) - choices.below(2)
        number = choices.pick((edge - 1, edge, -edge, -edge - 1, edge + 1))
    elif kind == 14:
        number = choices.pick((width - 1, width, width + 1, width // 2, 2 * width))
    elif kind == 15:
        number = _bit_pattern(choices, width)
    else:
        number = choices.bits(width)
    return integers.wrap(number, width)


def _bit_pattern(choices: Choices, width: int) -> int:
    kind = choices.below(3)
    if kind == 0:
        return integers.ones(choices.between(1, width)) << choices.below(width)
    if kind == 1:
        return lanes.splat(choices.pick(_REPEATED_BYTES), 8, width // 8 + 1)
    # A tie when it is rounded to a float, or just off one.
    length = choices.between(1, width)
    precision = choices.pick(tuple(FORMAT_OF_WIDTH.values())).fraction_bits + 1
    return (1 << length - 1 | 1 << max(length - 1 - precision, 0)) + choices.pick((0, 1, -1))


def special_value(choices: Choices, lane: Shape) -> int:
    """A literal that lets an optimiser drop an operator, or use a cheaper one."""
    width = lane.bits
    if lane.is_float:
        form = format_of(lane)
        power = form.compose(1, choices.pick((1, 1, -1, choices.between(-8, 8))))
        magnitude = choices.pick((0, 0, 0, form.one, form.one, power, power, form.infinity, form.nan))
        return form.negate(magnitude) if choices.chance(0.35) else magnitude
    power, small = 1 << choices.below(width), 2 << choices.below(5)
    usual = (small, small, power, power, power - 1, power + 1, -power, choices.between(3, 15))
    return integers.wrap(choices.pick((0, 1, -1, integers.sign_bit(width), *usual)), width)


def shift_count(choices: Choices, width: int) -> int:
    """From 0 to the full width, which not every IR defines."""
    if choices.chance(0.55):
        return choices.pick((0, 1, width - 1, width, width // 2, 0, min(8, width - 1), max(width - 8, 0)))
    return choices.below(width)


def boundary_float(choices: Choices, form: FloatFormat) -> int:
    kind = choices.below(20)
    if kind < 6:
        magnitude = choices.pick(_special_floats(form))
    elif kind < 10:
        magnitude = form.compose(choices.below(24), -choices.below(3))  # ties and small integers
    elif kind < 13:
        exponent = choices.pick(
            (31, 32, 63, 64, 7, 8, 15, 16, form.fraction_bits, form.fraction_bits + 1, -1)
        )
        magnitude = form.compose(1, exponent) + choices.pick((0, -1, 1))
    elif kind == 13:
        magnitude = form.from_integer(boundary_integer(choices, choices.pick(_MACHINE_WIDTHS)))
    elif kind == 14:
        magnitude = _edge_of_another_format(choices, form)
    elif kind < 19:
        magnitude = form.compose(choices.bits(form.fraction_bits + 1), choices.below(14) - form.fraction_bits)
    else:
        magnitude = choices.bits(form.width - 1)
    return form.canonical(form.negate(magnitude) if choices.chance(0.4) else magnitude)


@cache
def _special_floats(form: FloatFormat) -> tuple[int, ...]:
    nans = (form.nan, form.nan, form.infinity | form.quiet_bit >> 1 | 1)
    extremes = (1, form.fraction_mask, form.least_normal, form.at_rank(form.rank(form.infinity) - 1))
    return (0, 0, 0, 0, form.one, form.one, form.one - 1, form.infinity, form.infinity, *nans, *extremes)


def _edge_of_another_format(choices: Choices, form: FloatFormat) -> int:
    other = choices.pick(tuple(FORMAT_OF_WIDTH.values()))
    edge = choices.pick((1, other.fraction_mask + 1, other.infinity - 1, other.one))
    significand, exponent = other.decompose(edge)
    return form.compose(2 * significand + choices.between(-1, 1), exponent - 1)


def _boundary_vector(choices: Choices, lane: Shape, count: int) -> int:
    kind = choices.below(8)
    first = boundary_value(choices, lane)
    if kind < 2:
        values = [first] * count
    elif kind == 2:
        values = [first] * count
        values[choices.below(count)] = boundary_value(choices, lane)
    elif kind == 3:
        options = (first, related_value(choices, lane, first), boundary_value(choices, lane))
        values = [choices.pick(options) for _ in range(count)]
    elif kind == 4 and lane.kind is Kind.INT:
        return choices.bits(lane.bits * count)  # distinct lanes show where each one goes
    else:
        values = [first, *(boundary_value(choices, lane) for _ in range(count - 1))]
    return lanes.join(values, lane.bits)


def _with_lanes(choices: Choices, shape: Shape) -> Shape:
    view = choices.pick(VECTOR_LANES)
    return Shape(view.kind, view.bits, shape.bits // view.bits)


def related_value(choices: Choices, shape: Shape, bits: int) -> int:
    """The value itself, a neighbour, its negation or complement, the width minus it, and the like."""
    if shape.kind in (Kind.REFERENCE, Kind.ADDRESS) or not choices.chance(0.55):
        return bits
    if shape.kind is Kind.UNTYPED_VECTOR:
        shape = _with_lanes(choices, shape)
    width, count = shape.lane_bits, shape.lanes or 1
    relation = choices.below(12)
    changed = choices.bits(count) or integers.ones(count)
    return lanes.join(
        (
            _relate(relation, shape.kind, width, lane) if changed >> index & 1 else lane
            for index, lane in enumerate(lanes.split(bits, width, count))
        ),
        width,
    )


def _relate(relation: int, kind: Kind, width: int, bits: int) -> int:
    flipped = bits ^ integers.sign_bit(width)
    if (lane := Shape(kind, width)).is_float:
        form = format_of(lane)
        return form.canonical((bits + 1, bits - 1 if form.absolute(bits) else flipped, flipped)[relation % 3])
    others = (-bits, ~bits, width - bits, flipped, bits << 1, bits >> 1)
    return (bits + 1, bits - 1)[relation % 2] if relation < len(others) else others[relation - len(others)]


def palette(choices: Choices, lane: Shape, count: int) -> list[int]:
    """Inputs for code that is run only `count` times: some limits, some ordinary values, and neighbours."""
    width = lane.bits
    if lane.is_float:
        form = format_of(lane)
        limits = [
            0,
            form.negate(0),
            form.nan,
            form.infinity,
            form.negate(form.infinity),
            form.negate(form.one),
        ]
        ordinary = [form.compose(choices.bits(form.fraction_bits + 1), 4 - form.fraction_bits)]
        ordinary.append(form.negate(form.compose(2 * choices.below(8) + 1, -1)))
    else:
        top = integers.sign_bit(width)
        limits = [0, top, integers.ones(width), top - 1, 1]
        ordinary = [choices.bits(width) | top, choices.bits(width - 1)]
    values = ordinary + choices.sample(limits[:3] + limits, count // 2)
    values = list(dict.fromkeys(values))[:count]
    while len(values) < count:
        values.append(boundary_value(choices, lane))
        if choices.chance(0.2):
            values[-1] = related_value(choices, lane, choices.pick(values))
    return values


class ValuePool:
    """Draws values that are often equal to, or next to, those that it has seen."""

    def __init__(self, choices: Choices, literals: Iterable[Literal] = ()) -> None:
        self._choices = choices
        self.literals: list[Literal] = []
        self._by_shape: dict[Shape, list[int]] = {}
        for shape, bits in literals:
            self.remember(shape, bits)

    def remember(self, shape: Shape, bits: int) -> None:
        if shape.kind not in (Kind.REFERENCE, Kind.ADDRESS):
            self.literals.append(Literal(shape, bits))
            self._by_shape.setdefault(shape, []).append(bits)

    def draw(self, shape: Shape, relatedness: float = 0.35) -> int:
        choices = self._choices
        if shape.kind in (Kind.REFERENCE, Kind.ADDRESS):
            return NULL_REFERENCE
        if not self.literals or not choices.chance(relatedness):
            return boundary_value(choices, shape)
        seen = self._by_shape.get(shape)
        if seen and not choices.chance(0.15):
            return related_value(choices, shape, choices.pick(seen))
        return related_value(choices, shape, _recast(choices, choices.pick(self.literals), shape))

    def literal(self, shape: Shape, relatedness: float = 0.35) -> int:
        """Draws a value, and remembers it."""
        bits = self.draw(shape, relatedness)
        self.remember(shape, bits)
        return bits


def _recast(choices: Choices, literal: Literal, shape: Shape) -> int:
    """One of the literal's lanes as the same number in another shape."""
    source, bits = literal
    if source.bits == shape.bits and Kind.UNTYPED_VECTOR in (source.kind, shape.kind):
        return bits
    if source.kind is Kind.UNTYPED_VECTOR:
        source = _with_lanes(choices, source)
    if shape.kind is Kind.UNTYPED_VECTOR:
        shape = _with_lanes(choices, shape)
    lane = lanes.extract(bits, source.lane_bits, choices.below(source.lanes or 1))
    target = format_of(shape) if shape.is_float else None
    if source.is_float:
        form = format_of(source)
        lane = form.convert(lane, target) if target else form.truncate(lane) or 0
    else:
        number = integers.signed(lane, source.lane_bits) if choices.chance(0.5) else lane
        lane = target.from_integer(number) if target else number
    return lanes.splat(lane, shape.lane_bits, shape.lanes or 1)


def boundary_arguments(choices: Choices, params: Iterable[Shape], pool: ValuePool) -> tuple[int, ...]:
    drawn: list[Literal] = []
    for shape in params:
        alike = [earlier.bits for earlier in drawn if earlier.shape == shape]
        if alike and choices.chance(0.25):
            drawn.append(Literal(shape, related_value(choices, shape, choices.pick(alike))))
        else:
            drawn.append(Literal(shape, pool.draw(shape, 0.4)))
    return tuple(bits for _, bits in drawn)


def boundary_calls(
    choices: Choices,
    exports: Mapping[str, Signature],
    literals: Iterable[Literal] = (),
    count: int = CALLS_PER_EXPORT,
) -> tuple[Call, ...]:
    """`count` rounds of one call to each export. One without parameters is called in the first round only."""
    pool = ValuePool(choices, literals)
    return tuple(
        Call(name, boundary_arguments(choices, signature.params, pool))
        for turn in range(count)
        for name, signature in exports.items()
        if signature.params or turn == 0
    )
