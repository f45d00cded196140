"""Removes the operators that legalising leaves idle, such as a shift by zero or a cast and its inverse."""

import operator
from collections.abc import Callable

from difftest.ir.wasm import OPERATORS
from difftest.lowerings.llvm_to_wasm.backend.graph import Word, Words, constant

_INVERSES = {
    "i32.wrap_i64": "i64.extend_i32_u",
    "i32.reinterpret_f32": "f32.reinterpret_i32",
    "f32.reinterpret_i32": "i32.reinterpret_f32",
    "i64.reinterpret_f64": "f64.reinterpret_i64",
    "f64.reinterpret_i64": "i64.reinterpret_f64",
}
_KEEPING_BITS = {*_INVERSES, *_INVERSES.values()}
_ON_CONSTANTS: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "shl": operator.lshift,
    "shr_u": operator.rshift,
}
_SHIFTS = ("shl", "shr_u", "shr_s")


def fold(name: str, operands: Words, immediates: tuple[object, ...]) -> Word | None:
    """A word that already has the operator's value, if there is one."""
    first = operands[0]
    if len(operands) == 2:
        return _fold_binary(name[4:], first, operands[1]) if name.startswith(("i32.", "i64.")) else None
    if _INVERSES.get(name) == first.operator:
        return first.operands[0]
    if first.bits is None:
        return None
    row = OPERATORS[name]
    if name in _KEEPING_BITS:
        return constant(row.results[0], first.bits)
    if name.endswith(("extract_lane", "extract_lane_u")) and isinstance(immediates[0], int):
        width = 128 // row.lanes
        return constant(row.results[0], first.bits >> immediates[0] * width & ((1 << width) - 1))
    return None


def _fold_binary(name: str, left: Word, right: Word) -> Word | None:
    a, b, width = left.bits, right.bits, left.type.bits
    if b is not None and name in _SHIFTS:
        b %= width
    if a is not None and b is not None and name in _ON_CONSTANTS:
        return constant(left.type, _ON_CONSTANTS[name](a, b))
    if b == 0 and name in ("add", "sub", "or", "xor", *_SHIFTS):
        return left
    if a == 0 and name in ("add", "or", "xor"):
        return right
    if (a == 0 and name in ("and", "mul", *_SHIFTS)) or (b == 0 and name in ("and", "mul")):
        return constant(left.type, 0)
    if (name, b) in (("mul", 1), ("and", (1 << width) - 1)):
        return left
    return None
