"""Intrinsics and float comparisons, written out in mini-llvm's instructions and calls of libc."""

from collections.abc import Callable
from functools import partial

from difftest.ir.llvm.builder import Builder
from difftest.ir.llvm.types import DOUBLE, I32, I64, PTR, VOID, FunctionType, IntType, Type
from difftest.ir.llvm.values import FALSE, TRUE, Value, const
from difftest.ir.numerics import lanes
from difftest.ir.numerics.integers import ones, sign_bit

_OPPOSITES = {
    "ueq": "one",
    "une": "oeq",
    "ugt": "ole",
    "uge": "olt",
    "ult": "oge",
    "ule": "ogt",
    "uno": "ord",
}


def compare_floats(builder: Builder, predicate: str, left: Value, right: Value) -> Value:
    if predicate in ("true", "false"):
        return TRUE if predicate == "true" else FALSE
    if predicate in _OPPOSITES:
        return builder.not_(compare_floats(builder, _OPPOSITES[predicate], left, right))
    if predicate == "ord":
        return builder.and_(builder.fcmp("oeq", left, left), builder.fcmp("oeq", right, right))
    return builder.fcmp(predicate, left, right)


def call_libc(builder: Builder, name: str, result: Type, *args: Value) -> Value:
    signature = FunctionType(result, [arg.type for arg in args])
    return builder.call_indirect(signature, builder.module.declare(name, signature), args)


def _copy(name: str, builder: Builder, to: Value, source: Value, size: Value, _: Value) -> Value:
    source = source if source.type is PTR else builder.zext(source, I32)
    return call_libc(builder, name, PTR, to, source, builder.resize(size, I64))


def _math(name: str, builder: Builder, *args: Value) -> Value:
    return call_libc(builder, name if args[0].type is DOUBLE else f"{name}f", args[0].type, *args)


def _pick(predicate: str, builder: Builder, left: Value, right: Value) -> Value:
    return builder.select(builder.icmp(predicate, left, right), left, right)


def _ctpop(builder: Builder, value: Value) -> Value:
    """Adds neighbouring fields of 1, 2, 4... bits."""
    width = value.type.bits
    for size in (1 << power for power in range((width - 1).bit_length())):
        mask = lanes.splat(ones(size), 2 * size, width)
        value = builder.add(builder.and_(value, mask), builder.and_(builder.lshr(value, size), mask))
    return value


def _ctlz(builder: Builder, value: Value, _: Value) -> Value:
    for power in range((value.type.bits - 1).bit_length()):
        value = builder.or_(value, builder.lshr(value, 1 << power))
    return _ctpop(builder, builder.not_(value))


def _swap_fields(smallest: int, builder: Builder, value: Value) -> Value:
    size = value.type.bits // 2
    while size >= smallest:
        mask = lanes.splat(ones(size), 2 * size, value.type.bits)
        value = builder.or_(
            builder.shl(builder.and_(value, mask), size), builder.and_(builder.lshr(value, size), mask)
        )
        size //= 2
    return value


def _funnel(name: str, builder: Builder, high: Value, low: Value, count: Value) -> Value:
    width = high.type.bits
    count = builder.and_(count, width - 1)
    rest = builder.and_(builder.neg(count), width - 1)
    up, down, unmoved = (count, rest, high) if name == "fshl" else (rest, count, low)
    joined = builder.or_(builder.shl(high, up), builder.lshr(low, down))
    return builder.select(builder.icmp("eq", count, 0), unmoved, joined)


def _copysign(builder: Builder, magnitude: Value, sign: Value) -> Value:
    bits, top = IntType(magnitude.type.bits), sign_bit(magnitude.type.bits)
    parts = (
        builder.and_(builder.bitcast(magnitude, bits), ~top),
        builder.and_(builder.bitcast(sign, bits), top),
    )
    return builder.bitcast(builder.or_(*parts), magnitude.type)


_MATH = {"minnum": "fmin", "maxnum": "fmax", "roundeven": "rint"}
_MATH |= {name: name for name in ("sqrt", "floor", "ceil", "trunc", "round", "rint", "nearbyint", "fma")}

# Each takes a builder and the arguments.
EXPANSIONS: dict[str, Callable[..., Value | None]] = {
    **{name: partial(_copy, name) for name in ("memcpy", "memmove", "memset")},
    **{name: partial(_math, function) for name, function in _MATH.items()},
    **{name: partial(_funnel, name) for name in ("fshl", "fshr")},
    **{f"{sign}min": partial(_pick, f"{sign}lt") for sign in "su"},
    **{f"{sign}max": partial(_pick, f"{sign}gt") for sign in "su"},
    **dict.fromkeys(("lifetime.start", "lifetime.end", "assume", "donothing", "sideeffect"), lambda *_: None),
    "expect": lambda builder, value, _: value,
    "trap": lambda builder: call_libc(builder, "abort", VOID),
    "abs": lambda builder, value, _: _pick("sgt", builder, value, builder.neg(value)),
    "ctpop": _ctpop,
    "ctlz": _ctlz,
    "cttz": lambda builder, value, _: _ctpop(
        builder, builder.and_(builder.not_(value), builder.sub(value, 1))
    ),
    "bswap": partial(_swap_fields, 8),
    "bitreverse": partial(_swap_fields, 1),
    "fabs": lambda builder, value: _copysign(builder, value, const(value.type, 0)),
    "copysign": _copysign,
    "fmuladd": lambda builder, left, right, addend: builder.fadd(builder.fmul(left, right), addend),
}
