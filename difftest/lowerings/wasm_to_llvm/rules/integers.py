"""Recipes for the operators whose shape is of integers."""

from difftest.ir import llvm
from difftest.ir.llvm import I8, I16, I32, IntType, ScalarConstant, Value, const
from difftest.lowerings.wasm_to_llvm.code import Code
from difftest.lowerings.wasm_to_llvm.representation import lanes_of
from difftest.lowerings.wasm_to_llvm.rules.opcodes import Opcode, Recipe
from difftest.model.outcomes import Trap


def _binary(opcode: str) -> Recipe:
    return lambda code, op, left, right: code.binary(opcode, left, right)


def _comparison(relation: str) -> Recipe:
    return lambda code, op, left, right: code.icmp(op.sign + relation, left, right)


def _intrinsic(name: str, *literals: int) -> Recipe:
    return lambda code, op, *operands: code.intrinsic(op.sign + name, *operands, *literals)


def _sign_extension(bits: int) -> Recipe:
    return lambda code, op, value: code.sext(code.trunc(value, IntType(bits)), value.type)


def _divide(code: Code, op: Opcode, left: Value, right: Value) -> Value:
    code.fail_if(code.holds("eq", right, 0), Trap.DIVIDE_BY_ZERO)
    if op.signed and (by_minus_one := code.holds("eq", right, -1)) != llvm.FALSE:
        is_least = code.holds("eq", left, 1 << left.type.bits - 1)
        code.fail_if(code.folded("and", by_minus_one, is_least), Trap.INTEGER_OVERFLOW)
    return code.binary(f"{op.sign}div", left, right)


def _remainder(code: Code, op: Opcode, left: Value, right: Value) -> Value:
    code.fail_if(code.holds("eq", right, 0), Trap.DIVIDE_BY_ZERO)
    if op.signed and (by_minus_one := code.holds("eq", right, -1)) != llvm.FALSE:
        right = code.select(by_minus_one, const(right.type, 1), right)  # the same, and it cannot overflow
    return code.binary(f"{op.sign}rem", left, right)


def _shift(code: Code, op: Opcode, value: Value, count: Value) -> Value:
    lane = value.type.scalar
    count = code.fitted(code.folded("and", count, lane.bits - 1), lane)
    if lanes := value.type.lanes:
        count = (
            const(value.type, count.bits) if isinstance(count, ScalarConstant) else code.splat(count, lanes)
        )
    return code.binary({"": "shl", "s": "ashr", "u": "lshr"}[op.sign], value, count)


def _truncate(code: Code, op: Opcode, value: Value) -> Value:
    assert isinstance(value.type, llvm.FloatType)
    number, bits = value.type.format.from_integer, op.shape.bits
    least, end = (-(1 << bits - 1), 1 << bits - 1) if op.signed else (0, 1 << bits)
    code.fail_if(code.fcmp("uno", value, value), Trap.INVALID_CONVERSION)
    # Where `least - 1` rounds to `least`, no float lies between the two.
    too_low = code.fcmp("olt" if number(least - 1) == number(least) else "ole", value, number(least - 1))
    code.fail_if(code.or_(too_low, code.fcmp("oge", value, number(end))), Trap.INTEGER_OVERFLOW)
    return code.cast(f"fpto{op.sign}i", value, op.shape)


def _truncate_saturating(code: Code, op: Opcode, value: Value) -> Value:
    return code.intrinsic(f"fpto{op.sign}i.sat", value, result=op.converted(value))


def _resize(code: Code, op: Opcode, value: Value) -> Value:
    return code.resize(value, op.converted(value), signed=op.signed)


def _doubled(code: Code, op: Opcode, value: Value) -> Value:
    return code.resize(value, value.type.with_scalar(IntType(2 * value.type.scalar.bits)), signed=op.signed)


def _product(code: Code, op: Opcode, left: Value, right: Value) -> Value:
    return code.mul(_doubled(code, op, left), _doubled(code, op, right))


def _pairs(code: Code, vector: Value) -> tuple[Value, Value]:
    lanes = range(vector.type.lanes or 0)
    return code.shufflevector(vector, None, lanes[::2]), code.shufflevector(vector, None, lanes[1::2])


def _add_pairwise(code: Code, op: Opcode, vector: Value) -> Value:
    return code.add(*_pairs(code, _doubled(code, op, vector)))


def _relaxed_dot(code: Code, op: Opcode, left: Value, right: Value) -> Value:
    return code.intrinsic("sadd.sat", *_pairs(code, _product(code, op, left, right)))


def _relaxed_dot_add(code: Code, op: Opcode, left: Value, right: Value, addend: Value) -> Value:
    sums = _add_pairwise(code, op, _relaxed_dot(code, op, left, right))
    return code.add(sums, code.view(addend, op.shape))


def _saturate(code: Code, value: Value, lane: llvm.Type, *, signed: bool) -> Value:
    """From signed lanes to narrower ones."""
    least = -(1 << lane.bits - 1) if signed else 0
    raised = code.intrinsic("smax", value, const(value.type, least))
    clamped = code.intrinsic("smin", raised, const(value.type, least + (1 << lane.bits) - 1))
    return code.trunc(clamped, value.type.with_scalar(lane))


def _narrow(code: Code, op: Opcode, low: Value, high: Value) -> Value:
    both = code.shufflevector(low, high, range(op.shape.lanes or 0))
    return _saturate(code, both, op.shape.scalar, signed=op.signed)


def _q15_product(code: Code, op: Opcode, left: Value, right: Value) -> Value:
    rounded = code.ashr(code.add(_product(code, op, left, right), 1 << 14), 15)
    return _saturate(code, rounded, I16, signed=True)


def _average(code: Code, op: Opcode, left: Value, right: Value) -> Value:
    total = code.add(_doubled(code, op, left), _doubled(code, op, right))
    return code.trunc(code.lshr(code.add(total, 1), 1), left.type)


def _bitselect(code: Code, op: Opcode, ones: Value, zeros: Value, selector: Value) -> Value:
    return code.or_(code.and_(ones, selector), code.and_(zeros, code.not_(selector)))


def _bitmask(code: Code, op: Opcode, vector: Value) -> Value:
    return code.zext(code.bitcast(code.icmp("slt", vector, 0), IntType(vector.type.lanes or 0)), I32)


def _swizzler(module: llvm.Module) -> llvm.Function:
    if "swizzle" not in module.functions:
        vector = lanes_of(I8)
        function = module.add_function("swizzle", llvm.FunctionType(vector, [vector] * 2), linkage="internal")
        code, (table, indices) = Code(module, function), function.args
        wrapped = code.and_(indices, vector.count - 1)
        picked: Value = llvm.zero(vector)
        for lane in range(vector.count):
            picked = code.insertelement(
                picked, code.extractelement(table, code.extractelement(wrapped, lane)), lane
            )
        code.ret(code.select(code.icmp("ult", indices, vector.count), picked, 0))
    return module.functions["swizzle"]


RECIPES: dict[str, Recipe] = {
    **{opcode: _binary(opcode) for opcode in ("add", "sub", "mul", "and", "or", "xor")},
    **{relation: _comparison(relation) for relation in ("eq", "ne", "lt", "gt", "le", "ge")},
    **{f"extend{bits}": _sign_extension(bits) for bits in (8, 16, 32)},
    "eqz": lambda code, op, value: code.icmp("eq", value, 0),
    "neg": lambda code, op, value: code.neg(value),
    "not": lambda code, op, value: code.not_(value),
    "andnot": lambda code, op, left, right: code.and_(left, code.not_(right)),
    "clz": _intrinsic("ctlz", 0),
    "ctz": _intrinsic("cttz", 0),
    "popcnt": _intrinsic("ctpop"),
    "abs": _intrinsic("abs", 0),
    "min": _intrinsic("min"),
    "max": _intrinsic("max"),
    "add_sat": _intrinsic("add.sat"),
    "sub_sat": _intrinsic("sub.sat"),
    "div": _divide,
    "rem": _remainder,
    "shl": _shift,
    "shr": _shift,
    "rotl": lambda code, op, value, count: code.intrinsic("fshl", value, value, count),
    "rotr": lambda code, op, value, count: code.intrinsic("fshr", value, value, count),
    "wrap": _resize,
    "extend": _resize,
    "trunc": _truncate,
    "trunc_sat": _truncate_saturating,
    "narrow": _narrow,
    "extmul": _product,
    "extadd_pairwise": _add_pairwise,
    "dot": lambda code, op, left, right: code.add(*_pairs(code, _product(code, op, left, right))),
    "q15mulr_sat": _q15_product,
    "avgr": _average,
    "bitselect": _bitselect,
    "bitmask": _bitmask,
    "any_true": lambda code, op, vector: code.icmp("ne", code.intrinsic("vector.reduce.or", vector), 0),
    "all_true": lambda code, op, vector: code.intrinsic("vector.reduce.and", code.icmp("ne", vector, 0)),
    "shuffle": lambda code, op, left, right, lanes: code.shufflevector(left, right, lanes),
    "swizzle": lambda code, op, table, indices: code.call(_swizzler(code.module), [table, indices]),
    "relaxed_dot": _relaxed_dot,
    "relaxed_dot_add": _relaxed_dot_add,
}
# One of the results that these may give is always that of a strict operator.
RECIPES |= {
    "relaxed_swizzle": RECIPES["swizzle"],
    "relaxed_trunc": RECIPES["trunc_sat"],
    "relaxed_laneselect": RECIPES["bitselect"],
    "relaxed_q15mulr": RECIPES["q15mulr_sat"],
}
