"""Whole idioms, applied to the values in scope."""

from collections.abc import Sequence

from difftest.generators.idioms import (
    Idiom,
    draw_identities,
    draw_idiom,
    emit,
    instantiate,
    invent_idiom,
    read_rows,
)
from difftest.generators.ssa.expressions import operate, two_results
from difftest.generators.ssa.grammar import Ability
from difftest.generators.ssa.operators import INTEGER_PREDICATES
from difftest.generators.ssa.patterns import SOURCES, USES
from difftest.generators.ssa.sketch import Value, with_lanes
from difftest.generators.ssa.writer import Writer
from difftest.model.values import Kind, Shape

_ATTEMPTS = 4


def idiom(writer: Writer, shape: Shape | None = None) -> Value:
    shape = shape or writer.shape()
    adapter = _IdiomWriter(writer)
    term = draw_idiom(writer.choices, adapter, shape, writer.swarm.idioms(shape.kind))
    return operate(writer, writer.operand(shape)) if term is None else emit(term, adapter)


def identity(writer: Writer) -> Value:
    """A few operators of one algebra, on a few values that recur."""
    shape = writer.shape()
    if shape.kind is Kind.INT and writer.choices.chance(0.5):
        return _instance(writer, shape, draw_identities(writer.choices)) or operate(writer)
    row = invent_idiom(writer.choices, writer.swarm.alphabets[shape.kind])
    return _instance(writer, shape, [row]) or operate(writer)


def partly_known(writer: Writer, shape: Shape) -> Value:
    """Many rewrites have a side condition on what is known of an operand."""
    rows = [row for row in read_rows("sources", SOURCES) if row.has_floats == (shape.kind is Kind.FLOAT)]
    return _instance(writer, shape, rows) or writer.operand(shape)


def partly_used(writer: Writer, value: Value) -> Value:
    """Others are right only if some bits of the result are never looked at."""
    shape = value.shape
    letter = "f" if shape.kind is Kind.FLOAT else "p" if shape.lane_bits == 1 else "x"
    context = with_lanes(writer.integer_shape(), shape.lanes) if letter == "p" else shape
    rows = read_rows("uses", USES[letter])
    return _instance(writer, context, rows, [(letter, shape, value)]) or value


def _instance(
    writer: Writer, shape: Shape, rows: Sequence[Idiom], given: Sequence[tuple[str, Shape, Value]] = ()
) -> Value | None:
    adapter = _IdiomWriter(writer, [value for _, _, value in given])
    for _ in range(_ATTEMPTS):
        if term := instantiate(writer.choices, adapter, shape, writer.choices.pick(rows)):
            return emit(term, adapter, given)
    return None


def expression(writer: Writer, seed: Value | None = None) -> Value:
    if writer.choices.chance(0.3):
        return idiom(writer, seed.shape if seed else None)
    return operate(writer, seed)


# The operators that may stand for one of the idiom table's.
_READINGS = {
    "rotl": ("fshl",),
    "rotr": ("fshr",),
    "shld": ("fshl",),
    "shrd": ("fshr",),
    "fsqrt": ("sqrt",),
    "nearest": ("roundeven", "rint", "nearbyint", "round"),
    "fmin": ("minnum", "minimum", "minimumnum"),
    "fmax": ("maxnum", "maximum", "maximumnum"),
    **dict.fromkeys(INTEGER_PREDICATES, ("icmp",)),
    **dict.fromkeys(("foeq", "fune", "folt", "fole", "fogt", "foge"), ("fcmp",)),
}
# Kin that optimisers treat with the same rules, and so get wrong with them.
_COUSINS = {
    "add": ("sadd.sat", "uadd.sat", "sadd.with.overflow", "uadd.with.overflow"),
    "sub": ("ssub.sat", "usub.sat", "ssub.with.overflow", "usub.with.overflow"),
    "mul": ("smul.with.overflow", "umul.with.overflow"),
    "shl": ("sshl.sat", "ushl.sat"),
    "sdiv": ("floordivsi", "ceildivsi"),
    "udiv": ("ceildivui",),
    "fptosi": ("fptosi.sat",),
    "fptoui": ("fptoui.sat",),
    "ctpop": ("bitreverse", "bswap"),
}


class _IdiomWriter:
    """The idiom table's instruction set and emitter."""

    def __init__(self, writer: Writer, taken: Sequence[Value] = ()) -> None:
        self._writer = writer
        self._holes = list(taken)
        self.integer_widths = writer.swarm.integer_widths
        self.float_widths = writer.swarm.float_widths

    def _readings(self, operator: str, source: Shape, result: Shape) -> list[str]:
        swarm = self._writer.swarm
        names = [
            name for name in _READINGS.get(operator, (operator,)) if swarm.supports(name, source, result)
        ]
        return [name for name in names if swarm.offers(name)] if operator in ("fmin", "fmax") else names

    def supports(self, operator: str, source: Shape, result: Shape) -> bool:
        return bool(self._readings(operator, source, result))

    def operand(self, shape: Shape) -> Value:
        self._holes.append(self._writer.other_operand(shape, self._holes))
        return self._holes[-1]

    def constant(self, shape: Shape, bits: int) -> Value:
        return self._writer.constant(shape, bits)

    def apply(self, operator: str, operands: Sequence[Value], source: Shape, result: Shape) -> Value:
        writer, choices = self._writer, self._writer.choices
        name = choices.pick(self._readings(operator, source, result))
        if name in _COUSINS and choices.chance(0.12):
            cousin = choices.pick(_COUSINS[name])
            name = (
                cousin
                if writer.swarm.offers(cousin) and writer.swarm.supports(cousin, source, result)
                else name
            )
        if name.endswith("overflow"):
            overflows, plain = two_results(writer, name, operands)
            return overflows if name == operator else plain
        if name in ("icmp", "fcmp"):
            return writer.compare(operands[0], operands[1], self._predicate(operator))
        if operator in ("rotl", "rotr"):
            operands = [operands[0], *operands]
        elif name in ("and", "or") and result.lane_bits == 1 and choices.chance(0.3):
            return self._short_circuit(name, *operands)
        return writer.apply(name, operands, result)

    def _predicate(self, operator: str) -> str:
        if operator in INTEGER_PREDICATES:
            return operator
        if not self._writer.swarm.can(Ability.UNORDERED_COMPARES):
            return "o" + operator[2:]
        return (
            {"o": "u", "u": "o"}[operator[1]] + operator[2:]
            if self._writer.choices.chance(0.4)
            else operator[1:]
        )

    def _short_circuit(self, name: str, left: Value, right: Value) -> Value:
        """As C's && and ||, it keeps poison in its right side from spreading."""
        writer = self._writer
        if not writer.swarm.offers("select"):
            return writer.apply(name, [left, right])
        settled = writer.number(left.shape, name == "or")
        return writer.apply("select", [left, settled, right] if name == "or" else [left, right, settled])
