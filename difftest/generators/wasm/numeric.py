"""Applies the table's numeric operators: related operands, immediates, and guards against traps."""

from collections.abc import Callable, Sequence

from difftest.generators.values import related_value, shift_count
from difftest.generators.wasm.catalog import OPCODES, Opcode, lane_prefix
from difftest.generators.wasm.expressions import Expr, Variable, constant, numeric_type, op, select
from difftest.generators.wasm.scope import Scope
from difftest.ir.numerics.floats import FORMAT_OF_WIDTH
from difftest.ir.numerics.integers import ones, sign_bit
from difftest.ir.wasm import I32, I64, V128, Imm, Instr, NumType, shape_of
from difftest.model.choices import Choices
from difftest.model.values import Shape


def literal(scope: Scope, type_: NumType, view: Shape | None = None) -> Expr:
    if type_ is V128 and (view is None or view.lanes is None):
        view = scope.swarm.views[0]
    value = constant(type_, scope.draft.pool.literal(view or shape_of(type_), 0.25))
    value.is_free = True
    return value


def vector_literal(scope: Scope, view: Shape, bits: int) -> Expr:
    """Optimisers see through a splat where they would not look into a constant's bytes."""
    if scope.choices.chance(scope.swarm.splat_chance):
        lane = bits & ones(view.lane_bits)
        name = f"{lane_prefix(view)}.splat"
        if bits == lane * (ones(128) // ones(view.lane_bits)) and scope.swarm.has(name):
            return op(name, constant(OPCODES[name].row.params[0], lane))
    return constant(V128, bits)


def literal_count(choices: Choices, shift: Opcode) -> Expr:
    width = shift.views[0].lane_bits
    beyond = choices.pick((width, -width)) if choices.chance(0.2) else 0
    return constant(shift.row.params[1], shift_count(choices, width) + beyond)


def compute(scope: Scope, opcode: Opcode, depth: int, first: Expr | None = None) -> Expr:
    """The operator on operands that are drawn to suit it."""
    choices, params = scope.choices, opcode.row.params
    if first is None:
        first = scope.operand(params[0], depth, opcode.views[0])
        if first.bits is not None and not choices.chance(0.3):
            first = scope.grammar.changing(scope, params[0], opcode.views[0])
    operands = [first]
    for type_, view in zip(params[1:], opcode.views[1:], strict=True):
        if opcode.is_shift and choices.chance(0.5):
            operands.append(literal_count(choices, opcode))
        elif type_ is first.type and choices.chance(0.25 if opcode.row.lanes else 0.08):
            operands.append(choices.pick(operands))
        elif type_ is first.type and first.bits is not None and choices.chance(0.3):
            operands.append(constant(type_, related_value(choices, view, first.bits)))
        else:
            operands.append(scope.operand(type_, depth, view))
    if len(operands) == 2 and params[0] is params[1] and not opcode.is_shift and choices.chance(0.25):
        operands.reverse()
    return apply(scope, opcode, operands)


def apply(scope: Scope, opcode: Opcode, operands: Sequence[Expr], args: tuple[object, ...] = ()) -> Expr:
    row, has_nans, origin = opcode.row, False, None
    for value in operands:
        has_nans = has_nans or value.nan_width > 0
        origin = origin or value.origin
    if has_nans:
        places = list(zip(operands, opcode.nan_tolerances, strict=True))
        fitted = {place: scope.fit(*place) for place in dict.fromkeys(places)}
        operands = [fitted[place] for place in places]
        has_nans = any(value.nan_width for value in operands)
    if origin:
        _note_hints(opcode, operands, origin)
    if row.can_trap and not scope.dare():
        guard: Callable[..., Sequence[Expr]] = (
            _safe_to_truncate if opcode.stem == "trunc" else _safe_to_divide
        )
        operands = guard(scope, opcode, *operands)
    if row.immediates and not args:
        args = (
            shuffle_lanes(scope.choices) if Imm.LANES in row.immediates else scope.choices.below(row.lanes),
        )
    nan_width = opcode.nan_width if row.can_be_open or has_nans else 0
    return Expr(row.results[0], operands, (Instr(row, args),), nan_width, None, None, origin)


def _note_hints(opcode: Opcode, operands: Sequence[Expr], origin: Variable) -> None:
    """Tells a variable which literals it meets."""
    for value, view in zip(operands, opcode.views, strict=True):
        if value.variable and view.lanes:
            value.variable.views.append(view)
        if value.bits is not None and value.type is origin.type and not opcode.is_shift:
            origin.hints += [value.bits] * (2 if opcode.is_comparison or opcode.row.can_trap else 1)


def _safe_to_divide(scope: Scope, opcode: Opcode, dividend: Expr, divisor: Expr) -> Sequence[Expr]:
    type_ = numeric_type(divisor)
    can_overflow = opcode.row.name.endswith("div_s")
    if divisor.bits == 0:
        return dividend, constant(type_, scope.choices.between(1, 12))
    if divisor.bits is not None:
        # A literal -1 traps on one dividend only, and compilers treat it specially.
        is_risky = can_overflow and divisor.bits == ones(type_.bits)
        return op(f"{type_}.or", dividend, constant(type_, 1)) if is_risky else dividend, divisor
    scope.spend(4)
    if not can_overflow and scope.choices.chance(0.3):
        return dividend, op(f"{type_}.or", divisor, constant(type_, 1))
    traps = op(f"{type_}.eqz", divisor)
    if can_overflow:
        scope.spend(8)
        is_minimum = op(f"{type_}.eq", dividend, constant(type_, sign_bit(type_.bits)))
        traps = op(
            "i32.or", traps, op("i32.and", is_minimum, op(f"{type_}.eq", divisor, constant(type_, -1)))
        )
    return dividend, select(constant(type_, scope.choices.between(1, 12)), divisor, traps)


def _safe_to_truncate(scope: Scope, opcode: Opcode, value: Expr) -> Sequence[Expr]:
    type_, width = numeric_type(value), opcode.row.results[0].bits
    format_ = FORMAT_OF_WIDTH[type_.bits]
    is_signed = opcode.row.name.endswith("_s")
    limit = 1 << width - is_signed
    if value.bits is not None:
        number = format_.truncate(value.bits)
        if number is not None and -limit * is_signed <= number < limit:
            return (value,)
    scope.spend(9)
    lowest, highest = format_.from_integer(-limit if is_signed else -1), format_.from_integer(limit)
    if value.origin and value.origin.type is type_:
        value.origin.hints += (lowest, highest, highest - 1, highest - 1)
    below = op(f"{type_}.lt", value, constant(type_, highest))
    above = op(f"{type_}.{'ge' if is_signed else 'gt'}", value, constant(type_, lowest))
    return (select(value, constant(type_, format_.one), op("i32.and", below, above)),)


def shuffle_lanes(choices: Choices) -> tuple[int, ...]:
    """Any bytes, or a pattern for which some processor has one instruction: whole, or with a lane changed."""
    size = choices.pick((1, 1, 2, 4, 4, 8))
    count = 16 // size
    start, half = choices.below(2 * count), choices.below(2)
    patterns: tuple[Callable[[int], int], ...] = (
        lambda lane: choices.below(2 * count),
        lambda lane: choices.below(2 * count),
        lambda lane: choices.below(count) + half * count,
        lambda lane: start,  # a splat
        lambda lane: (start + lane) % (2 * count),  # a window on both operands
        lambda lane: (start + lane) % count,  # a rotation
        lambda lane: lane // 2 + lane % 2 * count + half * count // 2,  # an interleaving
        lambda lane: 2 * lane + half,  # the even or the odd lanes
        lambda lane: lane + choices.below(2) * count,  # a blend
        lambda lane: lane ^ start,  # a reversal within groups
        lambda lane: choices.below(count) + (2 * lane >= count) * count,  # each half from one operand
        lambda lane: lane if (2 * lane >= count) == half else lane ^ choices.below(max(count // 2, 1)),
    )
    pattern = choices.pick(patterns)
    lanes = [source * size + byte for source in map(pattern, range(count)) for byte in range(size)]
    if choices.chance(0.15):
        lanes[choices.below(16)] = choices.below(32)
    return tuple(lanes)


def as_integer(scope: Scope, value: Expr) -> Expr:
    """An i32 or an i64 that changes with any bit of a number."""
    value = scope.fit(value, 0)
    type_ = numeric_type(value)
    if type_ in (I32, I64):
        return value
    if type_ is V128:
        scope.spend(7)
        low, high = (op("i64x2.extract_lane", value, args=(lane,)) for lane in (0, 1))
        return mix(scope, low, high)
    scope.spend(1)
    return op(f"i{type_.bits}.reinterpret_{type_}", value)


def mix(scope: Scope, hash_: Expr, value: Expr) -> Expr:
    """Folds an integer into an i64, so that order matters and no bit is lost."""
    wide = value if value.type is I64 else op("i64.extend_i32_u", value)
    stir, join = scope.swarm.mixers
    return op(join, op(stir, hash_, constant(I64, 7)), wide)


def convert(scope: Scope, value: Expr, type_: NumType) -> Expr:
    """A number as another type, with as little lost as it can hold."""
    if value.type is type_:
        return value
    value = as_integer(scope, value)
    scope.spend(2)
    if type_ is V128:
        return op("i32x4.splat" if value.type is I32 else "i64x2.splat", value)
    if value.type is I32 and type_.bits == 64:
        value = op("i64.extend_i32_u", value)
    elif value.type is I64 and type_.bits == 32:
        if scope.choices.chance(0.5):
            value = op("i64.add", value, op("i64.shr_u", value, constant(I64, 32)))
        value = op("i32.wrap_i64", value)
    return value if value.type is type_ else op(f"{type_}.reinterpret_{value.type}", value)
