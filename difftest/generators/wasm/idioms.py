"""Builds the shared idioms from Wasm's operators.

An 8-bit or 16-bit integer lives in an i32, and is extended where its upper bits matter. A vector fills a v128
whatever its lane count, and a vector of booleans is a mask.
"""

from collections.abc import Sequence
from functools import cache

from difftest.generators.idioms import Term, draw_idiom, emit, instantiate, invent_idiom
from difftest.generators.wasm.catalog import COMPARISONS, OPCODES, Opcode, holder, lane_prefix
from difftest.generators.wasm.expressions import Expr, Variable, constant, i32, select
from difftest.generators.wasm.numeric import apply, compute, vector_literal
from difftest.generators.wasm.operands import condition
from difftest.generators.wasm.scope import Scope
from difftest.ir.numerics import integers, lanes
from difftest.ir.wasm import I32, I64, V128
from difftest.model.values import Kind, Shape

# fmt: off
_NAMES = {
    "sdiv": "div_s", "udiv": "div_u", "srem": "rem_s", "urem": "rem_u", "lshr": "shr_u", "ashr": "shr_s",
    "smin": "min_s", "smax": "max_s", "umin": "min_u", "umax": "max_u",
    "ctlz": "clz", "cttz": "ctz", "ctpop": "popcnt",
    "slt": "lt_s", "sle": "le_s", "sgt": "gt_s", "sge": "ge_s",
    "ult": "lt_u", "ule": "le_u", "ugt": "gt_u", "uge": "ge_u",
    "foeq": "eq", "fune": "ne", "folt": "lt", "fole": "le", "fogt": "gt", "foge": "ge",
    "fadd": "add", "fsub": "sub", "fmul": "mul", "fdiv": "div", "fmin": "min", "fmax": "max",
    "fneg": "neg", "fabs": "abs", "fsqrt": "sqrt", "ftrunc": "trunc",
}
# fmt: on
_BITWISE = ("and", "or", "xor", "not")
_BLIND_TO_UPPER_BITS = ("add", "sub", "mul", "shl", *_BITWISE)
_BUILT_BY_HAND = ("select", "zext", "sext", "trunc")


def idiom(scope: Scope, view: Shape, depth: int) -> Expr | None:
    """An idiom that computes on the shape. Its result may have any type."""
    if view.kind is Kind.INT and scope.choices.chance(0.1) and view.lanes is None:
        view = Shape(Kind.INT, scope.choices.pick((8, 16)))
    builder, inputs = _Builder(scope, depth), scope.grammar.inputs(_filling(view))
    return builder.build(draw_idiom(scope.choices, builder, view, scope.swarm.idioms[view.kind], inputs))


def identity(scope: Scope, view: Shape) -> Expr | None:
    builder, rows = _Builder(scope, 1), scope.choices.pick(scope.swarm.identities)
    return builder.build(draw_idiom(scope.choices, builder, view, rows))


def invented_idiom(scope: Scope, view: Shape) -> Expr | None:
    builder, row = _Builder(scope, 1), invent_idiom(scope.choices, scope.swarm.alphabets[view.kind])
    return builder.build(instantiate(scope.choices, builder, view, row, scope.grammar.inputs(view)))


def _prefix(shape: Shape) -> str:
    return lane_prefix(shape) if shape.lanes else holder(shape)


@cache
def _filling(shape: Shape) -> Shape:
    """The shape of all that holds a value."""
    if not shape.lanes:
        return Shape(shape.kind, holder(shape).bits)
    width = shape.lane_bits if shape.lane_bits > 1 else 128 // shape.lanes
    return Shape(shape.kind, width, 128 // width)


@cache
def _opcodes(operator: str, source: Shape, result: Shape) -> tuple[Opcode, ...]:
    """Those that can stand for an operator, the best first."""
    before, after = _prefix(_filling(source)), _prefix(_filling(result))
    sign = "u" if "ui" in operator else "s"
    if operator in ("sitofp", "uitofp"):
        names = [f"{after}.convert_{before}_{sign}", f"{after}.convert_low_{before}_{sign}"]
    elif operator in ("fptosi", "fptoui"):
        saturating = f"{after}.trunc_sat_{before}_{sign}"
        names = [saturating, f"{saturating}_zero", f"{after}.trunc_{before}_{sign}"]
    elif operator in ("fpext", "fptrunc"):
        names = [f"{after}.{verb}_{before}" for verb in ("promote", "demote", "promote_low")]
        names.append(f"{after}.demote_{before}_zero")
    elif operator == "bitcast":
        names = [f"{after}.reinterpret_{before}"]
    else:
        prefix = "v128" if source.lanes and operator in _BITWISE else before
        names = [f"{prefix}.{_NAMES.get(operator, operator)}"]
    return tuple(OPCODES[name] for name in names if name in OPCODES)


class _Builder:
    integer_widths = (32, 64, 8, 16)
    float_widths = (32, 64)

    def __init__(self, scope: Scope, depth: int) -> None:
        self._scope = scope
        self._depth = depth
        self._half = scope.choices.pick(("low", "high"))
        self._holes: list[Variable | None] = []
        self._is_allowed = True

    def build(self, term: Term | None) -> Expr | None:
        """None if it needs an operator that the case must avoid."""
        value = term and emit(term, self)
        return value if self._is_allowed else None

    def supports(self, operator: str, source: Shape, result: Shape) -> bool:
        if operator == "bitcast" and source.lanes:
            return True
        if operator in _BUILT_BY_HAND or (operator == "not" and source.lane_bits == 1):
            return True
        return self._opcode(operator, source, result) is not None

    def _opcode(self, operator: str, source: Shape, result: Shape) -> Opcode | None:
        for opcode in _opcodes(operator, source, result):
            if opcode.row.name in self._scope.swarm.operators:
                return opcode
        return None

    def operand(self, shape: Shape) -> Expr:
        scope, view = self._scope, _filling(shape)
        if shape.lane_bits == 1:
            if shape.lanes:
                tests = [
                    opcode for opcode in COMPARISONS[V128] if opcode.views[0].lane_bits == view.lane_bits
                ]
                return compute(scope, scope.choices.pick(tests), 1)
            return condition(scope, 1)
        if self._depth > 1 and scope.choices.chance(0.4):
            return scope.value(holder(shape), self._depth - 1, view)
        for _ in range(3):  # different holes should mostly be different values
            value = scope.grammar.changing(scope, holder(shape), view)
            if value.variable is None or value.variable not in self._holes:
                break
        scope.spend(1)
        self._holes.append(value.variable)
        return value

    def constant(self, shape: Shape, bits: int) -> Expr:
        view = _filling(shape)
        if shape.lanes and view.lanes and shape.lanes != view.lanes:
            given = lanes.split(bits, shape.lane_bits, shape.lanes)
            bits = lanes.join((given[lane % shape.lanes] for lane in range(view.lanes)), view.lane_bits)
        elif shape.lanes and shape.lane_bits == 1:
            bits = lanes.join(lanes.split(bits, 1, shape.lanes), view.lane_bits)
        elif not shape.lanes and 1 < shape.lane_bits < 32 and self._half == "high":
            bits = integers.sign_extend(bits, shape.bits, 32)
        self._scope.spend(1)
        if not self._scope.swarm.is_dense:
            self._scope.draft.pool.remember(view, bits)
        return vector_literal(self._scope, view, bits) if shape.lanes else constant(holder(shape), bits)

    def apply(self, operator: str, operands: Sequence[Expr], source: Shape, result: Shape) -> Expr:
        self._scope.spend(1)
        if operator == "select":
            return self._select(*operands, on_vectors=source.lanes is not None)
        if operator in _BUILT_BY_HAND:
            resize = self._resize_vector if source.lanes else self._resize_scalar
            return resize(operands[0], source.lane_bits, result.lane_bits, operator == "sext")
        if operator == "not" and source.lane_bits == 1:
            return self._op("v128.not" if source.lanes else "i32.eqz", *operands)
        if operator == "bitcast" and source.lanes:
            return operands[0]
        opcode = self._opcode(operator, source, result)
        assert opcode is not None
        name = opcode.row.name
        if source.lanes and opcode.is_shift:
            operands = [operands[0], self._scalar_count(operands[1], source.lane_bits)]
        elif not source.lanes and 1 < source.lane_bits < 32 and operator not in _BLIND_TO_UPPER_BITS:
            is_signed = name.endswith("_s")
            operands = [self._resize_scalar(value, source.bits, 32, is_signed) for value in operands]
        if name in ("i32.eq", "i64.eq") and operands[1].bits == 0 and self._half == "low":
            return self._op(f"{name}z", operands[0])
        return apply(self._scope, opcode, operands)

    def _op(self, name: str, *operands: Expr) -> Expr:
        self._is_allowed &= self._scope.swarm.has(name)
        return apply(self._scope, OPCODES[name], operands)

    def _select(self, test: Expr, first: Expr, second: Expr, *, on_vectors: bool) -> Expr:
        if on_vectors:
            return self._op("v128.bitselect", first, second, test)
        self._is_allowed &= self._scope.swarm.has("select")
        return select(first, second, test)

    def _scalar_count(self, counts: Expr, width: int) -> Expr:
        if counts.bits is not None:
            return i32(lanes.extract(counts.bits, width, 0))
        if len(counts.operands) == 1 and counts.operands[0].bits is not None:  # a splat, mostly
            return i32(counts.operands[0].bits)
        return apply(self._scope, OPCODES["i32x4.extract_lane"], [counts], (0,))

    def _resize_scalar(self, value: Expr, before: int, after: int, is_signed: bool) -> Expr:
        if after < before:
            return self._op("i32.wrap_i64", value) if before == 64 else value
        if value.bits is not None:
            bits = integers.wrap(value.bits, before)
            return constant(I64 if after == 64 else I32, integers.signed(bits, before) if is_signed else bits)
        if before == 1 and is_signed:
            value = self._op("i32.sub", i32(0), value)
        elif 1 < before < 32 and not is_signed:
            value = self._op("i32.and", value, i32(integers.ones(before)))
        elif 1 < before < 32 and self._scope.swarm.has(f"i32.extend{before}_s"):
            if after == 64 and self._half == "high":
                return self._op(f"i64.extend{before}_s", self._op("i64.extend_i32_u", value))
            value = self._op(f"i32.extend{before}_s", value)
        elif 1 < before < 32 and self._scope.swarm.has("i32.shr_s") and self._scope.swarm.has("i32.shl"):
            value = self._op("i32.shr_s", self._op("i32.shl", value, i32(32 - before)), i32(32 - before))
        elif 1 < before < 32:
            low, sign = self._op("i32.and", value, i32(integers.ones(before))), 1 << before - 1
            value = self._op("i32.sub", self._op("i32.xor", low, i32(sign)), i32(sign))
        return self._op(f"i64.extend_i32_{'s' if is_signed else 'u'}", value) if after == 64 else value

    def _resize_vector(self, value: Expr, before: int, after: int, is_signed: bool) -> Expr:
        if before == 1:
            ones = constant(V128, lanes.splat(1, after, 128 // after))
            return value if is_signed else self._op("v128.and", value, ones)
        while before != after:
            source = lane_prefix(Shape(Kind.INT, before))
            before = before * 2 if after > before else before // 2
            result = lane_prefix(Shape(Kind.INT, before))
            if f"{result}.extend_low_{source}_s" in OPCODES:
                value = self._op(f"{result}.extend_{self._half}_{source}_{'s' if is_signed else 'u'}", value)
            elif before < 32:
                value = self._op(f"{result}.narrow_{source}_{self._scope.choices.pick('su')}", value, value)
            else:
                low_halves = tuple(byte for byte in range(32) if byte % 8 < 4)
                value = apply(self._scope, OPCODES["i8x16.shuffle"], [value, value], (low_halves,))
        return value
