"""Offsets that an alias analysis takes apart: scaled, shifted and extended, on a value where that wraps."""

from difftest.generators.ssa import memory
from difftest.generators.ssa.samples import Samples
from difftest.generators.ssa.sketch import I64, Array, Value, integer
from difftest.generators.ssa.writer import Writer
from difftest.ir.numerics.integers import sign_bit, wrap

_WIDTHS = (64, 64, 32, 32, 8, 16)
_STEPS = ("mul", "mul", "shl", "add", "add", "or", "sub", "resize", "resize", "and", "urem", "select")


class Offsets:
    """All come from one or two parameters, whose arguments are cut down to those that stay in bounds."""

    def __init__(self, writer: Writer) -> None:
        self._writer, self._choices, self._samples = writer, writer.choices, Samples(writer)
        self._rows: dict[Value, list[int]] = {}  # the samples that are left to each parameter
        self._terms: list[tuple[Value, Value]] = []  # each with its parameter

    def _new_term(self) -> tuple[Value, Value]:
        param = self._samples.draw(self._writer.param_among(integer(self._choices.pick(_WIDTHS)), [0]))
        count = len(self._samples[param])
        self._rows[param] = self._choices.sample(range(count), count)
        return param, param

    def _number(self, width: int) -> int:
        choices = self._choices
        small = choices.pick((1, 2, 3, 4, 5, 6, 8, 12)) * choices.pick((1, 1, -1))
        return choices.pick((small, small, small, sign_bit(width) + small, sign_bit(width), 1 << width - 2))

    def _step(self, value: Value) -> Value:
        writer, choices, name, width = (
            self._writer,
            self._choices,
            self._choices.pick(_STEPS),
            value.shape.bits,
        )
        if name == "resize":
            return writer.resize(value, integer(choices.pick(_WIDTHS)), signed=choices.chance(0.5))
        if name == "shl":
            return writer.compute(name, value, choices.pick((1, 2, 3, width - 1, width - 2)))
        number = writer.number(value.shape, self._number(width))
        if name == "select":
            other = writer.number(value.shape, self._number(width))
            return writer.hidden(name, [writer.test(writer.predicate(value.shape), value, 0), number, other])
        return writer.hidden(
            writer.one_of(("add", name, name, name), value.shape),
            [value, number][:: -1 if name == "sub" else 1],
        )

    def pointer(self, base: Array, start: int, length: int) -> Array:
        """On some calls it is just at the start, and on all it has so many elements."""
        writer, choices = self._writer, self._choices
        if not self._terms or choices.chance(0.15):
            self._terms.append(self._new_term())
        value, param = choices.pick(self._terms)
        for _ in range(choices.between(1, 3)):
            self._terms.append((value := self._step(value), param))
        index = writer.resize(value, I64, signed=choices.chance(0.5))
        seen, rows = self._samples[index], self._rows[param]
        rest = start - seen[rows[0]]
        rows[:] = (row for row in rows if wrap(seen[row] + rest, I64.bits) <= base.length - length)
        writer.candidates[param] = [self._samples[param][row] for row in rows]
        first, second = [index, writer.number(I64, rest)][:: choices.pick((1, 1, -1))]
        return memory.stepped(writer, memory.stepped(writer, base, first), second, length)
