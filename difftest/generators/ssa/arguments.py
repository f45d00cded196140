"""Arguments by the column: a parameter is sure to meet its type's extremes and its function's literals."""

from collections.abc import Iterator
from itertools import repeat

from difftest.generators.ssa.extremes import extremes_of
from difftest.generators.ssa.sketch import Value
from difftest.generators.ssa.writer import Writer
from difftest.generators.values import boundary_value, related_value
from difftest.ir.numerics import lanes
from difftest.ir.numerics.floats import FORMAT_OF_WIDTH
from difftest.model.choices import Choices
from difftest.model.values import Kind, Shape

Arguments = tuple[int, ...]

_EACH = 6  # a column holds so many extremes, values next to literals, and other values, in turns
ROWS = 3 * _EACH
_EQUAL_ROW = 5  # here a parameter equals an earlier one, and in the last row it is next to it
_PALETTE_SIZE = 24
_VECTOR_FACTORS = (4, 8, 16, 32, 32, 64, 128)


class ArgumentDrawer:
    """Drawing a value costs more than using it, so a case's functions share a palette of them."""

    def __init__(self, choices: Choices) -> None:
        self._choices = choices
        self._palettes: dict[Shape, list[int]] = {}
        self._extremes: dict[Shape, list[int]] = {}

    def rows(self, writer: Writer, batch: int) -> Iterator[Arguments]:
        """Without end. Each batch is a new draw of the first so many rows."""
        params = writer.function.params
        while True:
            earlier: dict[Shape, list[int]] = {}
            columns = [self._column(writer, param, earlier, -(-batch // 3)) for param in params]
            yield from zip(*columns, strict=True) if params else repeat((), batch)

    def _column(self, writer: Writer, param: Value, earlier: dict[Shape, list[int]], each: int) -> list[int]:
        choices = self._choices
        if param in writer.trip_counts:
            return [self._trip_count(writer.trip_counts[param]) for _ in range(3 * each)]
        if param in writer.candidates:
            return [choices.pick(writer.candidates[param]) for _ in range(3 * each)]
        shape = writer.cut_params.get(param, param.shape)
        kinds = [
            self._some_extremes(shape, each),
            self._near_literals(writer, shape, each),
            self._others(shape, each),
        ]
        turn = choices.pick((0, 0, 1, 2)) if earlier else 0  # extremes meet extremes, or plainer values
        column = [bits for row in zip(*kinds[turn:], *kinds[:turn], strict=True) for bits in row]
        if shape in earlier:
            column[_EQUAL_ROW] = earlier[shape][_EQUAL_ROW]
            column[-1] = related_value(choices, shape, earlier[shape][-1])
        earlier[shape] = column
        if shape is not param.shape:
            return [bits | choices.bits(param.shape.bits - shape.bits) << shape.bits for bits in column]
        return [writer.swarm.tamed(shape, bits) for bits in column] if shape.kind is Kind.FLOAT else column

    def _some_extremes(self, shape: Shape, count: int) -> list[int]:
        if shape not in self._extremes:
            self._extremes[shape] = self._draw_extremes(shape)
        start = self._choices.below(_EACH)
        return (self._extremes[shape] * 2)[start : start + count]

    def _draw_extremes(self, shape: Shape) -> list[int]:
        """The five chief ones and one more. Each lane goes through them all, mostly out of step."""
        choices, extremes = self._choices, list(dict.fromkeys(extremes_of(shape.kind, shape.lane_bits)))
        values = [*(extremes * _EACH)[: _EACH - 1], choices.pick(extremes[_EACH - 1 :] or extremes)]
        values = choices.sample(values, _EACH)
        if shape.lanes is None:
            return values
        phases = (
            [choices.below(_EACH) for _ in range(shape.lanes)] if choices.chance(0.8) else [0] * shape.lanes
        )
        return [
            lanes.join([values[(row + phase) % _EACH] for phase in phases], shape.lane_bits)
            for row in range(_EACH)
        ]

    def _near_literals(self, writer: Writer, shape: Shape, count: int) -> list[int]:
        choices, pool = self._choices, writer.pool
        if not pool.literals:
            return self._others(shape, count)
        centres = list(dict.fromkeys(bits for other, bits in pool.literals if other == shape))
        near: list[int] = []
        if centres and shape.lanes is None:
            if len(centres) > 1 and shape.kind is Kind.INT:  # where x + c meets d
                centres.append(centres[-1] - centres[0])
            mask = (1 << shape.bits) - 1
            near = choices.sample([bits + step & mask for bits in centres for step in (0, 1, -1)], count - 1)
        return near + [pool.draw(shape, relatedness=1) for _ in range(count - len(near))]

    def _others(self, shape: Shape, count: int) -> list[int]:
        """In turns an ordinary value, which shows where each bit goes, and a boundary value."""
        choices, palette = self._choices, self._palettes.setdefault(shape, [])
        values = []
        for row in range(count):
            if row == 2 and shape.kind is Kind.FLOAT:
                values.append(self._tie(shape))
            elif row % 2 == 0:
                values.append(self._ordinary(shape))
            elif (position := choices.below(_PALETTE_SIZE)) < len(palette):
                values.append(palette[position])
            else:
                palette.append(boundary_value(choices, shape))
                values.append(palette[-1])
        return values

    def _ordinary(self, shape: Shape) -> int:
        """A float lies between an eighth and 32, with either sign."""
        bits = self._choices.bits(shape.bits)
        if shape.kind is Kind.INT:
            return bits
        form, count = FORMAT_OF_WIDTH[shape.lane_bits], shape.lanes or 1
        free = form.sign_bit | (8 << form.fraction_bits) - 1
        least = form.one - (3 << form.fraction_bits)
        return (bits & lanes.splat(free, form.width, count)) + lanes.splat(least, form.width, count)

    def _tie(self, shape: Shape) -> int:
        """Halfway between two integers, where rounding to even and rounding away from zero differ."""
        form = FORMAT_OF_WIDTH[shape.lane_bits]
        bits = form.compose(4 * self._choices.below(3) + 1, -1) | form.sign_bit * self._choices.below(2)
        return lanes.splat(bits, form.width, shape.lanes or 1)

    def _trip_count(self, most: int) -> int:
        """Often none or one, and often next to a multiple of what one vectorised trip does."""
        choices = self._choices
        factors = [factor for factor in _VECTOR_FACTORS if factor <= most + 1]
        if factors and choices.chance(0.6):
            return min(choices.pick(factors[-4:]) + choices.pick((0, -1, 1)), most)
        return choices.pick((0, 0, 1, 2)) if choices.chance(0.5) else choices.between(0, most)
