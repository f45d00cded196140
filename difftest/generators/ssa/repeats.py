"""Work that is done twice, or only seems to be: what value numbering and reassociation look for."""

from difftest.generators.ssa.expressions import operate
from difftest.generators.ssa.operators import OPERATORS
from difftest.generators.ssa.sketch import Constant, Operation, Value
from difftest.generators.ssa.writer import Writer
from difftest.generators.values import related_value
from difftest.model.values import Kind

_REPEATABLE_SIGNATURES = frozenset(("unary", "binary", "ternary", "funnel", "compare", "select"))
# An operator that can be regrouped, and those that mix with it.
_REGROUPABLE = {
    Kind.INT: (
        ("add", "sub", "mul"),
        ("mul", "add", "shl"),
        ("add", "sub", "xor"),
        ("xor", "and", "or"),
        ("and", "or", "xor"),
        ("or", "and", "xor"),
        ("smin", "smax", "umin"),
        ("umax", "umin", "smax"),
    ),
    Kind.FLOAT: (("fadd", "fsub", "fmul"), ("fmul", "fadd", "fdiv")),
}


def _is_repeatable(operation: Operation) -> bool:
    row = OPERATORS.get(operation.name)
    return row.signature in _REPEATABLE_SIGNATURES if row else operation.name == "load"


def twin(writer: Writer) -> Value:
    """An earlier operation again, with flags of its own and perhaps one more difference."""
    choices = writer.choices
    earlier = list(filter(_is_repeatable, writer.operations[-8:]))
    if not earlier:
        return operate(writer)
    first = choices.pick(earlier)
    operands, variant, kind = list(first.operands), first.variant, choices.below(6)
    if kind == 5 and first.name in ("icmp", "fcmp"):
        variant = writer.predicate(operands[0].shape)
    elif kind == 4 and first.name != "load":
        operands[-2:] = operands[-2:][::-1]
    elif kind >= 2 and isinstance(last := operands[-1], Constant):
        operands[-1] = writer.constant(last.shape, related_value(choices, last.shape, last.bits))
    return writer.apply(first.name, operands, first.result.shape, variant, first.numbers)


def regrouping(writer: Writer) -> Value:
    """A tree of mostly one operator, in which a few values occur again and again."""
    choices, shape = writer.choices, writer.shape()
    names = [
        name
        for name in choices.pick(_REGROUPABLE[shape.kind])
        if writer.swarm.offers(name) and writer.swarm.supports(name, shape, shape)
    ]
    if not names:
        return operate(writer)
    terms = [writer.operand(shape) for _ in range(choices.between(1, 3))]

    def term() -> Value:
        return writer.literal(shape) if choices.chance(0.25) else choices.pick(terms)

    parts = [term() for _ in range(choices.between(3, 6))]
    while len(parts) > 1:
        operands = [parts.pop(), parts.pop(choices.below(len(parts)))][:: choices.pick((1, -1))]
        value = writer.apply(choices.pick(names) if choices.chance(0.25) else names[0], operands)
        parts.insert(len(parts) if choices.chance(0.6) else 0, value)
        if len(parts) > 1 and choices.chance(0.15):
            parts[choices.below(len(parts))] = value
    return parts[0]
