"""Arithmetic on indices: maps to compose and simplify, with and without the bounds of loops to go by."""

import math

from difftest.generators.dialect.structured.loops import Loops
from difftest.generators.dialect.structured.writer import CALLS, Writer
from difftest.ir import dialect
from difftest.ir.dialect import I8, I32, INDEX, Value
from difftest.ir.dialect.affine_maps import AffineExpr, Constant
from difftest.ir.dialect.dialects.common import INTEGER_PREDICATES
from difftest.ir.dialect.dialects.slices import DYNAMIC

_LARGEST = 1 << 24  # far from any overflow, however a pass regroups the terms
_FACTORS = (2, 3, 4, 2, 4, 8, 6, 5, 12, 1)
_EDGES = (
    0,
    1,
    -1,
    2,
    -2,
    7,
    31,
    32,
    63,
    (1 << 31) - 1,
    1 << 31,
    -(1 << 31),
    1 << 32,
    (1 << 63) - 1,
    -(1 << 63),
)
_TOTAL = ("add", "sub", "mul", "maxs", "maxu", "mins", "minu", "and", "or", "xor")


class _Indices(Loops):
    def __init__(self, writer: Writer, *, is_affine: bool) -> None:
        super().__init__(writer, is_affine=is_affine)
        self.terms: list[AffineExpr] = []  # of one dimension or symbol each, or parts of earlier maps
        self._factors = self.choices.sample(_FACTORS, 3)  # few, so that divisors divide factors
        self._semi_affine_share = self.choices.pick((0, 0, 0.4))

    def _factor(self) -> AffineExpr:
        if self.choices.chance(self._semi_affine_share):
            return self.symbol(1, 5)
        return Constant(self.choices.pick(self._factors) * self.choices.pick((1, 1, 1, 2)))

    def _leaf(self) -> AffineExpr:
        choices = self.choices
        if self.terms and not choices.chance(0.2):
            return choices.pick(self.terms[-3:] if choices.chance(0.6) else self.terms)
        value = self.writer.index_within(
            choices.pick((0, -9, -20, 1)), choices.pick((7, 20, 3)), dynamic=0.85
        )
        self.terms.append(self.named(value, is_symbol=choices.chance(0.4)))
        return self.terms[-1]

    def expression(self, depth: int) -> AffineExpr:
        choices = self.choices
        if not depth:
            return self._leaf()
        left = self.expression(depth - 1)
        match choices.weighted([("sum", 6), ("shift", 3), ("scale", 4), ("divide", 7), ("remainder", 1)]):
            case "sum":
                result = left + self.expression(choices.below(depth)) * choices.pick((1, 1, -1))
            case "shift":
                result = (
                    left
                    + choices.pick(self._factors) * choices.pick((1, -1, 2))
                    + choices.pick((0, 0, 1, -1))
                )
            case "scale":
                result = left * (self._factor() * choices.pick((1, 1, 1, -1)))
            case "divide":
                divisor = self._factor()
                result = choices.pick((left // divisor, left % divisor, left.ceildiv(divisor)))
            case _:
                result = left - left // (divisor := self._factor()) * choices.pick((divisor, self._factor()))
        return result if max(map(abs, self.span(result))) < _LARGEST else left

    def _known(self, value: Value) -> Value:
        self.terms.append(self.named(value))
        return self.writer.keep(value)

    def _basis(self, sizes: list[int]) -> tuple[tuple[int, ...], list[Value]]:
        dynamic = [size for size in sizes if self.choices.chance(0.15)]
        operands = [self.writer.index_within(size, size, 0.5) for size in sizes if size in dynamic]
        return tuple(DYNAMIC if size in dynamic else size for size in sizes), operands

    def _digits(self) -> None:
        """Splits an index, and may join some of the parts again."""
        writer, choices = self.writer, self.choices
        linear = self.value(self.expression(choices.below(2)))
        (low, high), inner = (
            writer.spans[linear],
            [choices.pick((2, 3, 4, 1)) for _ in range(choices.between(1, 3))],
        )
        outer = high // math.prod(inner) + 1
        basis, dynamic = self._basis([outer] * (low >= 0 and choices.chance(0.6)) + inner)
        digits = writer.builder.op(
            "affine.delinearize_index",
            linear,
            *dynamic,
            results=[INDEX] * (len(inner) + 1),
            static_basis=basis,
        ).results
        writer.spans |= zip(
            digits, [(low // math.prod(inner), outer - 1), *((0, size - 1) for size in inner)], strict=True
        )
        for digit in digits:
            self._known(digit)
        if choices.chance(0.7):
            start = choices.below(len(digits))
            self._join(
                choices.sample(digits, 3)
                if writer.is_odd()
                else digits[start : start + choices.between(2, 4)]
            )

    def _join(self, digits: list[Value]) -> None:
        writer, choices = self.writer, self.choices
        if choices.chance(0.3):
            digits.insert(
                choices.below(len(digits) + 1),
                self.value(self._leaf() if choices.chance(0.6) else Constant(0)),
            )
        spans = [writer.spans[digit] for digit in digits]
        sizes = [choices.between(1, 4) if writer.is_odd() else max(high + 1, 1) for _, high in spans]
        fits = [low >= 0 and high < size for (low, high), size in zip(spans, sizes, strict=True)]
        if math.prod(sizes) * max(abs(end) for span in spans for end in span) >= _LARGEST:
            return
        basis, dynamic = self._basis(sizes[not (fits[0] and choices.chance(0.6)) :])
        flags = ["disjoint"] * (all(fits) and choices.chance(0.7))
        joined = writer.builder.value(
            "affine.linearize_index", *digits, *dynamic, static_basis=basis, flags=flags
        )
        low, high = (
            sum(span[end] * math.prod(sizes[at + 1 :]) for at, span in enumerate(spans)) for end in (0, 1)
        )
        writer.spans[joined] = low, high
        self._known(joined)

    def step(self) -> None:
        writer, choices = self.writer, self.choices
        has_digits = writer.allows("affine.linearize_index", "affine.delinearize_index", feature="linearize")
        match choices.weighted(
            [
                ("apply", 10),
                ("min", 3),
                ("max", 2),
                ("digits", 4 * has_digits),
                ("join", has_digits),
                ("test", 2),
            ]
        ):
            case "apply":
                self._known(self.applied("apply", self.expression(choices.between(1, 4))))
            case "digits":
                self._digits()
            case "join":
                self._join([self.value(self._leaf()) for _ in range(choices.between(1, 3))])
            case "test":
                one, other = (self.value(self.expression(choices.below(2)), in_arith=True) for _ in range(2))
                writer.keep(
                    writer.builder.value("arith.select", writer.compare(one, other), one, writer.index(-1))
                )
            case extreme:
                results = [self.expression(choices.below(3)) for _ in range(choices.between(1, 3))]
                self._known(
                    self.applied(extreme, *results, *[Constant(choices.between(-2, 8))] * choices.below(2))
                )


def maps(writer: Writer) -> None:
    indices = _Indices(writer, is_affine=True)
    for _ in range(writer.choices.between(2, 6)):
        indices.step()
    writer.return_unused()


def in_loops(writer: Writer) -> None:
    """Every turn's indices go into one result."""
    choices = writer.choices
    indices = _Indices(writer, is_affine=choices.chance(0.6))

    def nest(depth: int, so_far: Value) -> Value:
        if depth:
            bounds = indices.bounds(choices.pick((4, 8, 3, 6)), 0.6)
            return indices.carrying(bounds, [so_far], lambda carried: [nest(depth - 1, carried[0])])[0]
        indices.terms += indices.counters * 2
        start = len(writer.values)
        for _ in range(choices.between(1, 3)):
            indices.step()
        return writer.mix(
            writer.builder.value("arith.muli", so_far, writer.index(3)), *writer.values[start:][-4:]
        )

    writer.results.append(nest(choices.between(1, 2), writer.index(1)))


def index_dialect(writer: Writer) -> None:
    """Its folders compute in 32 bits and in 64, so the numbers are at the edges of both."""
    choices, builder = writer.choices, writer.builder

    def constant(number: int) -> Value:
        return builder.value("index.constant", value=dialect.NumberAttr(writer.bits(INDEX, number), INDEX))

    def operand() -> Value:
        if choices.chance(0.45):
            return constant(choices.pick(_EDGES))
        earlier = writer.recent(lambda value: value.type is INDEX) if choices.chance(0.7) else None
        return earlier or writer.keep(
            writer.parameter(INDEX, [writer.bits(INDEX, choices.pick(_EDGES)) for _ in range(CALLS)])
        )

    for _ in range(choices.between(3, 8)):
        left = operand()
        match choices.weighted([("total", 6), ("divide", 4), ("shift", 2), ("compare", 3), ("cast", 1)]):
            case "total":
                result = builder.value(f"index.{choices.pick(_TOTAL)}", left, operand())
            case "divide":
                name = choices.pick(("divs", "divu", "rems", "remu", "ceildivs", "ceildivu", "floordivs"))
                result = builder.value(
                    f"index.{name}", left, constant(choices.pick([it for it in _EDGES if it not in (0, -1)]))
                )
            case "shift":
                name = choices.pick(("shl", "shrs", "shru"))
                result = builder.value(f"index.{name}", left, constant(choices.pick((1, 0, 5, 31, 32, 63))))
            case "compare":
                result = builder.value("index.cmp", left, operand(), pred=choices.pick(INTEGER_PREDICATES))
            case _:
                narrow = builder.value(f"index.cast{choices.pick('su')}", left, to=choices.pick((I32, I8)))
                result = builder.value(f"index.cast{choices.pick('su')}", narrow, to=INDEX)
        writer.keep(result)
    writer.return_unused()
