"""Chains of related operators, with literals and widths at which a rewrite is just right or just wrong.

A rewrite asks whether a value can overflow, has a bit set, fits a narrower type or stays below a bound. So
each value is worked out for a few samples of the inputs, and the next step takes its numbers from those.
"""

from functools import reduce
from operator import or_

from difftest.generators.ssa.arithmetic import any_extreme, c_floats
from difftest.generators.ssa.grammar import Ability
from difftest.generators.ssa.operators import DIVISIONS, SHIFTS
from difftest.generators.ssa.results import finish
from difftest.generators.ssa.samples import Samples
from difftest.generators.ssa.sketch import Constant, Value, integer
from difftest.generators.ssa.writer import Writer
from difftest.ir.numerics.floats import FORMAT_OF_WIDTH
from difftest.ir.numerics.integers import ones, sign_bit, signed, wrap
from difftest.model.values import Kind, Shape

_WIDEST = 64
_SLIPS = (0, 0, 0, 1, -1)
# Operators that rewrites combine. A repeated word is drawn more often.
_FAMILIES = (
    "shl lshr ashr and or xor add",
    "shl lshr ashr and trunc zext sext",
    "add sub mul shl udiv sdiv urem srem",
    "mul udiv sdiv urem srem zext sext add",
    "zext sext trunc add sub mul lshr ashr",
    "add sub extreme extreme zext sext trunc",
    "add xor and or sub select",
    "uadd.sat usub.sat sadd.sat ssub.sat add extreme select",
    "ctpop ctlz cttz and or shl lshr sub xor zext trunc",
    "bswap bitreverse shl lshr and trunc zext fshl",
    "abs sub ashr xor mul extreme sext select",
    "float float and lshr ashr add zext sext",
)
_CONVERSIONS = frozenset(("sitofp", "uitofp", "fptosi", "fptoui"))
_UNARY = ("ctpop", "ctlz", "cttz", "bswap", "bitreverse", "abs")


class _Chain:
    def __init__(self, writer: Writer) -> None:
        self._writer, self._choices = writer, writer.choices
        self._family = writer.choices.pick(_FAMILIES).split()
        self._samples = Samples(writer)
        self._numbers: list[int] = []  # the literals so far
        self.values: list[Value] = []

    def input(self, shape: Shape) -> Value:
        self.values.append(self._samples.draw(self._writer.param(shape)))
        return self.values[-1]

    def _limits(self, value: Value) -> list[int]:
        seen, width = self._samples[value], value.shape.bits
        as_signed = [signed(bits, width) for bits in seen]
        return [max(seen), min(seen), max(as_signed), min(as_signed)]

    def _used_bits(self, value: Value) -> tuple[int, int, int]:
        """How many low bits are always 0, and how many bits it takes, unsigned and signed."""
        possible, (_, _, high, low) = reduce(or_, self._samples[value]), self._limits(value)
        signed_bits = max(max(high, 0).bit_length(), max(~low, 0).bit_length()) + 1
        return max((possible & -possible).bit_length() - 1, 0), possible.bit_length(), signed_bits

    def _count(self, value: Value) -> int:
        """A number of bits."""
        width, (zeros, length, signed_length) = value.shape.bits, self._used_bits(value)
        counts = [
            zeros,
            length,
            width - length,
            width - signed_length,
            signed_length - 1,
            width - 1,
            width // 2,
        ]
        counts += [
            count for number in self._numbers if 0 < number < width for count in (number, width - number)
        ]
        count = self._choices.pick(counts) + self._choices.pick(_SLIPS)
        return count if 0 < count < width else self._choices.below(width)

    def _number(self, name: str, value: Value) -> int:
        choices, width, limits = self._choices, value.shape.bits, self._limits(value)
        limit, edge = (
            choices.pick(limits),
            choices.pick((ones(width), sign_bit(width) - 1, -sign_bit(width), 0)),
        )
        bit, earlier = 1 << self._count(value), choices.pick(self._numbers or [1])
        possible, slip = reduce(or_, self._samples[value]), choices.pick(_SLIPS)
        if name in ("and", "or", "xor"):
            return choices.pick(
                (bit - 1, -bit, bit, possible, ~possible, possible ^ bit, earlier, ~earlier, earlier ^ bit)
            )
        if name in ("mul", "udiv", "sdiv", "urem", "srem"):
            factor = choices.pick((3, 5, 6, 7, 10))
            numbers = (
                bit,
                bit + slip,
                -bit,
                factor,
                factor * earlier,
                earlier,
                1 << earlier % width,
                limit + slip,
                edge // (limit or 1) + slip,
            )
            return wrap(choices.pick(numbers), width) or 1
        if name == "compare":
            return (
                choices.pick(
                    (limit, limit, bit, -bit, earlier, -earlier, choices.pick(self._samples[value]), 0)
                )
                + slip
            )
        return choices.pick((edge - limit, limit - edge, -earlier, earlier, bit, -bit, bit - 1, 1, -1)) + slip

    def _literal(self, name: str, value: Value) -> Constant:
        number = self._count(value) if name in ("shl", "lshr", "ashr", "fshl") else self._number(name, value)
        self._numbers.append(signed(wrap(number, value.shape.bits), value.shape.bits))
        return self._writer.constant(value.shape, wrap(number, value.shape.bits))

    def _partner(self, name: str, value: Value) -> Value:
        """A literal, an earlier value, or the last step again on another input."""
        choices, kind = self._choices, self._choices.below(10)
        earlier = [it for it in self.values if it.shape == value.shape and it is not value]
        if kind < 6:
            return self._literal(name, value)
        if kind < 8 and earlier:
            return choices.pick(earlier)
        last = self._writer.operations[-1] if self._writer.operations else None
        if not (
            last
            and last.result is value
            and last.name != "select"
            and last.operands[0].shape.kind is Kind.INT
        ):
            return self.input(value.shape)
        first, *others = last.operands
        if others and choices.chance(0.5):
            others[-1] = self._literal(last.name, first)
        else:
            first = self.input(first.shape)
        return self._writer.hidden(last.name, [first, *others], value.shape)

    def _width(self, value: Value, *, wider: bool) -> int | None:
        """One that the value, or its product with another, just fits."""
        width, (_, length, signed_length) = value.shape.bits, self._used_bits(value)
        widths = [8, 16, 32, 64, *(it.shape.bits for it in self.values * 2)]
        if self._writer.swarm.can(Ability.ODD_WIDTHS) and self._choices.chance(0.35):
            widths = [it + self._choices.pick(_SLIPS) for it in (length, signed_length, width + 1, 2 * width)]
        widths = [it for it in widths if 1 < it <= _WIDEST and it != width and (it > width) == wider]
        return self._choices.pick(widths) if widths else None

    def _by_way_of_floats(self, value: Value) -> Value:
        """Exact only while the value fits the significand."""
        writer, choices = self._writer, self._choices
        if not (c_floats(writer) and writer.swarm.grammar.operators >= _CONVERSIONS):
            return self._applied("add", value)
        shape = choices.pick(c_floats(writer))
        form = FORMAT_OF_WIDTH[shape.bits]
        excess = value.shape.bits - form.fraction_bits - choices.pick((1, 1, 0, 2))
        if excess > 0 and choices.chance(0.7):
            value = writer.compute(choices.pick(("lshr", "ashr")), value, min(excess, value.shape.bits - 1))
        name = choices.pick(("sitofp", "uitofp"))
        number, kind = writer.hidden(name, [value], shape), choices.below(4)
        other = Constant(
            shape,
            form.from_ratio(
                signed(self._literal("compare", value).bits, value.shape.bits), choices.pick((1, 1, 1, 2))
            ),
        )
        if kind == 3:
            return writer.resize(writer.test(writer.predicate(shape), number, other), value.shape)
        if kind:
            partner = other if kind == 1 else writer.hidden(name, [self._partner("add", value)], shape)
            number = writer.compute(writer.one_of(("fadd", "fsub", "fmul"), shape), number, partner)
        return writer.hidden(
            choices.pick(("fptosi", "fptosi", "fptoui")),
            [number],
            integer(self._width(value, wider=True) or value.shape.bits),
        )

    def test(self, value: Value) -> Value:
        return self._writer.test(self._writer.predicate(value.shape), value, self._partner("compare", value))

    def _applied(self, name: str, value: Value) -> Value:
        writer, choices, shape = self._writer, self._choices, value.shape
        if name in ("trunc", "zext", "sext"):
            width = self._width(value, wider=name != "trunc") or self._width(value, wider=name == "trunc")
            return writer.resize(value, integer(width or shape.bits), signed=name == "sext")
        if name == "float":
            return self._by_way_of_floats(value)
        if name == "extreme":
            return any_extreme(writer, value, self._partner("compare", value))
        if name == "select":
            arms = [value, self._partner("compare", value)][:: choices.pick((1, -1))]
            return writer.hidden("select", [self.test(choices.pick(self.values)), *arms])
        if not writer.swarm.grammar.supports(name, shape, shape):
            name = "add"
        if name in _UNARY:
            return writer.hidden(name, [value])
        if name == "fshl":
            return writer.hidden(
                name, [value, choices.pick((value, self._partner("or", value))), self._literal(name, value)]
            )
        is_plain = name in SHIFTS or name in DIVISIONS
        partner = (
            self._literal(name, value) if is_plain and choices.chance(0.8) else self._partner(name, value)
        )
        return writer.hidden(
            name, [value, partner][:: -1 if choices.chance(0.3 if name == "sub" else 0.08) else 1]
        )

    def step(self, value: Value) -> Value:
        self.values.append(self._applied(self._choices.pick(self._family), value))
        return self.values[-1]

    def suggest_arguments(self) -> None:
        """Those on which a value of the chain is at a limit."""
        for param in self._writer.function.params:
            for value in self._choices.sample(self.values, 2):
                row = self._samples[value].index(
                    wrap(self._choices.pick(self._limits(value)), value.shape.bits)
                )
                self._writer.pool.remember(param.shape, self._samples[param][row])


def chain(writer: Writer) -> None:
    choices, made = writer.choices, _Chain(writer)
    if choices.chance(0.4):
        writer.flag_share = 0.5
    width = writer.swarm.integer_width()
    value = made.input(integer(width if 2 < width <= _WIDEST else 8))
    for _ in range(choices.between(2, 4)):
        value = made.step(value)
    if choices.chance(0.6):
        value = made.test(value)
        if choices.chance(0.3):
            value = writer.compute(choices.pick(("and", "or")), value, made.test(choices.pick(made.values)))
    else:
        value = made.step(value)
    made.suggest_arguments()
    writer.offer(value)
    if choices.chance(0.15):  # a second use, which many rewrites must check for
        writer.offer(choices.pick(made.values[1:]))
    finish(writer)
