"""Single operators, applied to the values in scope."""

from collections.abc import Callable, Sequence

from difftest.generators.ssa.operators import CAST_SIGNATURES, FROM_ROWS, SHIFTS, Operator
from difftest.generators.ssa.sketch import I32, I64, Constant, Value, integer, with_lanes
from difftest.generators.ssa.swarm import Menu
from difftest.generators.ssa.writer import Writer
from difftest.generators.values import shift_count
from difftest.ir.machine.intrinsics import ROWS
from difftest.ir.numerics import lanes
from difftest.model.values import Kind, Shape

_ATTEMPTS = 6
_FLOAT_CLASSES = 10


def operate(writer: Writer, seed: Value | None = None, menu: Menu = Menu.USUAL) -> Value:
    """Applies some operator to `seed`, or to a value in scope."""
    choices, swarm = writer.choices, writer.swarm
    seed = seed or writer.operand(writer.shape())
    writer.use([seed])
    if (
        seed.shape.lane_bits == 1
        and swarm.offers("select")
        and choices.chance(0.5 if menu is Menu.USUAL else 0.2)
    ):
        shape = writer.shape() if seed.shape.lanes is None else with_lanes(writer.shape(), seed.shape.lanes)
        return writer.apply("select", [seed, *(_arm(writer, shape) for _ in range(2))])
    for _ in range(_ATTEMPTS):
        operator = swarm.operator(seed.shape, menu)
        if operator and (result := _SIGNATURES[operator.signature](writer, operator, seed)):
            return result
    writer.written += 1  # so that a swarm with nothing for this shape still comes to an end
    return seed


def _arm(writer: Writer, shape: Shape) -> Value:
    return writer.number(shape, 0) if writer.choices.chance(0.15) else writer.operand_or_literal(shape)


def _companions(writer: Writer, seed: Value, count: int) -> list[Value]:
    """Operands of the seed's shape, the seed among them."""
    operands = [
        seed if writer.choices.chance(0.06) else writer.operand_or_literal(seed.shape)
        for _ in range(count - 1)
    ]
    operands.insert(writer.choices.below(count) if writer.choices.chance(0.5) else 0, seed)
    return operands


def _count(writer: Writer, shape: Shape) -> Value:
    """A shift count."""
    choices, width = writer.choices, shape.lane_bits
    if choices.chance(0.4):
        narrower = [each for each in writer.swarm.integer_widths if each < width]
        source = integer(choices.pick(narrower), shape.lanes) if narrower and choices.chance(0.4) else shape
        return (
            writer.convert(writer.operand(source), shape)
            if writer.can_convert(source, shape)
            else writer.operand(shape)
        )
    if shape.lanes and choices.chance(0.4):
        return writer.constant(
            shape, lanes.join((shift_count(choices, width) for _ in range(shape.lanes)), width)
        )
    return writer.number(shape, shift_count(choices, width))


def _uniform(arity: int) -> Callable[[Writer, Operator, Value], Value | None]:
    def build(writer: Writer, operator: Operator, seed: Value) -> Value | None:
        if not writer.swarm.supports(operator.name, seed.shape, seed.shape):
            return None
        if operator.name in SHIFTS and not writer.choices.chance(0.2):
            return writer.apply(operator.name, [seed, _count(writer, seed.shape)])
        if operator.name in ("fdiv", "frem") and writer.choices.chance(0.25):  # defined, unlike on integers
            zero = writer.choices.below(2) << seed.shape.lane_bits - 1
            return writer.apply(operator.name, [seed, writer.number(seed.shape, zero)])
        limit = ROWS[operator.name].literal_limit if operator.name in FROM_ROWS else None
        literals = (writer.choices.below(limit(seed.shape)),) if limit else ()
        return writer.apply(operator.name, _companions(writer, seed, arity), numbers=literals)

    return build


def _funnel(writer: Writer, operator: Operator, seed: Value) -> Value:
    if writer.choices.chance(0.25):
        return writer.apply(operator.name, _companions(writer, seed, 3))
    halves = [seed, seed] if writer.choices.chance(0.3) else _companions(writer, seed, 2)
    return writer.apply(operator.name, [*halves, _count(writer, seed.shape)])


def two_results(writer: Writer, name: str, operands: Sequence[Value]) -> tuple[Value, Value]:
    """The overflow bit or the high half, and the plain result."""
    shape = operands[0].shape
    extra = writer.apply(name, operands, shape if name.endswith("high") else integer(1, shape.lanes))
    plain = writer.apply("partner", [extra, *operands], variant=name[1:4])
    return extra, plain


def _pair(writer: Writer, operator: Operator, seed: Value) -> Value:
    extra, plain = two_results(writer, operator.name, _companions(writer, seed, 2))
    if writer.choices.chance(0.35):
        writer.use([plain])
    return extra


def _select(writer: Writer, operator: Operator, seed: Value) -> Value:
    lane_count = None if writer.choices.chance(0.2) else seed.shape.lanes
    return writer.apply("select", [writer.operand(integer(1, lane_count)), *_companions(writer, seed, 2)])


def _cast(writer: Writer, operator: Operator, seed: Value) -> Value | None:
    swarm, source, signature = writer.swarm, seed.shape, operator.signature
    kind = {"to float": Kind.FLOAT, "to integer": Kind.INT}.get(signature, source.kind)
    widths = swarm.float_widths if kind is Kind.FLOAT else (*swarm.integer_widths, 1)
    if signature in ("wider", "narrower"):
        widths = tuple(
            w for w in widths if w != source.lane_bits and (w > source.lane_bits) == (signature == "wider")
        )
    if not widths:
        return None
    result = Shape(kind, writer.choices.pick(widths), source.lanes)
    return (
        writer.apply(operator.name, [seed], result) if swarm.supports(operator.name, source, result) else None
    )


def _bitcast(writer: Writer, operator: Operator, seed: Value) -> Value | None:
    swarm, source = writer.swarm, seed.shape
    views = [(Kind.INT, w) for w in swarm.integer_widths] + [(Kind.FLOAT, w) for w in swarm.float_widths]
    results = [
        Shape(kind, width, None if width == source.bits else source.bits // width)
        for kind, width in views
        if width == source.bits
        or (swarm.has_vectors and source.bits % width == 0 and source.bits <= 64 * width)
    ]
    results = [result for result in results if result != source and swarm.supports("bitcast", source, result)]
    return writer.apply("bitcast", [seed], writer.choices.pick(results)) if results else None


def _order(writer: Writer, operator: Operator, seed: Value) -> Value:
    result = integer(max(writer.swarm.integer_width(), 8), seed.shape.lanes)
    return writer.apply(operator.name, _companions(writer, seed, 2), result)


def _to_long(writer: Writer, operator: Operator, seed: Value) -> Value | None:
    fits = seed.shape.lanes is None and writer.swarm.supports(operator.name, seed.shape, I64)
    return writer.apply(operator.name, [seed], I64) if fits else None


def _classify(writer: Writer, operator: Operator, seed: Value) -> Value:
    choices = writer.choices
    mask = choices.bits(_FLOAT_CLASSES)
    if choices.chance(0.6):  # the same for both signs, as in isnan, isinf and isnormal
        mask = sum(pair for pair in (0x003, 0x204, 0x108, 0x090, 0x060) if choices.chance(0.4))
    return writer.apply(operator.name, [seed], integer(1, seed.shape.lanes), numbers=(mask,))


def _scale(writer: Writer, operator: Operator, seed: Value) -> Value | None:
    if not writer.swarm.supports(operator.name, seed.shape, seed.shape):
        return None
    exponent = writer.operand_or_literal(with_lanes(I32, seed.shape.lanes))
    return writer.apply(operator.name, [seed, exponent], seed.shape)


def _lane_index(writer: Writer, count: int) -> Value:
    if writer.choices.chance(0.2) and not isinstance(index := writer.operand(I32), Constant):
        return index
    return writer.number(I32, writer.choices.below(count))


def _extract(writer: Writer, operator: Operator, seed: Value) -> Value:
    count = seed.shape.lanes or 1
    operands = [seed, _lane_index(writer, count)]
    return writer.apply(operator.name, operands, with_lanes(seed.shape, None), numbers=(count,))


def _insert(writer: Writer, operator: Operator, seed: Value) -> Value:
    count = seed.shape.lanes or 1
    operands = [
        seed,
        _lane_index(writer, count),
        writer.operand_or_literal(with_lanes(seed.shape, None), 0.25),
    ]
    return writer.apply(operator.name, operands, seed.shape, numbers=(count,))


def _shuffle(writer: Writer, operator: Operator, seed: Value) -> Value:
    return writer.offer(
        shuffled(writer, seed, seed if writer.choices.chance(0.2) else _arm(writer, seed.shape))
    )


def shuffled(writer: Writer, seed: Value, other: Value) -> Value:
    choices, count = writer.choices, seed.shape.lanes or 1
    length = choices.pick((count, count, count, max(count // 2, 1), count * 2))
    length = length if writer.swarm.affords(with_lanes(seed.shape, length)) else count
    start = choices.below(2 * count)
    patterns: tuple[Callable[[int], int], ...] = (
        lambda at: choices.below(2 * count),
        lambda at: choices.below(count),
        lambda at: at + count * choices.below(2),  # a blend
        lambda at: at + start,  # a rotation, or a part
        lambda at: count - 1 - at,
        lambda at: at // 2 + count * (at % 2) + start % 2 * (count // 2),  # interleaved
        lambda at: 2 * at + start % 2,
        lambda at: at ^ start,
        lambda at: at // 2 + start,
        lambda at: start,
    )
    mask = [lane % (2 * count) for lane in map(choices.pick(patterns), range(length))]
    if choices.chance(0.25):
        mask[choices.below(length)] = choices.below(2 * count)
    return writer.hidden("shufflevector", [seed, other], with_lanes(seed.shape, length), numbers=tuple(mask))


def _splat(writer: Writer, operator: Operator, seed: Value) -> Value | None:
    if seed.shape.lanes or not writer.swarm.has_vectors:
        return None
    shape = with_lanes(seed.shape, writer.shape().lanes or writer.swarm.lanes(seed.shape))
    return writer.apply("splat", [seed], shape) if writer.swarm.affords(shape) else None


def _reduce(writer: Writer, operator: Operator, seed: Value) -> Value | None:
    lane = with_lanes(seed.shape, None)
    if not writer.swarm.supports(operator.name, seed.shape, lane):
        return None
    start = [writer.operand_or_literal(lane)] if operator.name in ("reduce.fadd", "reduce.fmul") else []
    return writer.apply(operator.name, [seed, *start], lane)


_SIGNATURES: dict[str, Callable[[Writer, Operator, Value], Value | None]] = {
    "unary": _uniform(1),
    "binary": _uniform(2),
    "ternary": _uniform(3),
    "funnel": _funnel,
    "compare": lambda writer, _, seed: writer.compare(seed),
    "select": _select,
    "overflow": _pair,
    "product": _pair,
    "order": _order,
    **dict.fromkeys(CAST_SIGNATURES, _cast),
    "bitcast": _bitcast,
    "to long": _to_long,
    "classify": _classify,
    "scale": _scale,
    "extract": _extract,
    "insert": _insert,
    "shuffle": _shuffle,
    "splat": _splat,
    "reduce": _reduce,
}
