"""Applies an instruction or an intrinsic that works on each lane by itself."""

from collections.abc import Sequence

from difftest.ir import llvm
from difftest.lowerings.llvm_to_wasm import simd
from difftest.lowerings.llvm_to_wasm.backend.code import Code
from difftest.lowerings.llvm_to_wasm.representation import Held, from_lanes, lanes_of
from difftest.lowerings.llvm_to_wasm.scalars import floats, integers
from difftest.model.errors import UnsupportedError

_OPERATIONS = integers.OPERATIONS | floats.OPERATIONS
_CONVERSIONS = integers.CONVERSIONS | floats.CONVERSIONS


def apply(code: Code, name: str, operands: Sequence[Held], result: llvm.Type | None = None) -> Held:
    """`result` is the first operand's type unless it is given."""
    result = result or operands[0].type
    if result.lanes and (words := simd.apply(code, name, operands, result)):
        return Held(result, words)
    rows = zip(*(lanes_of(code, operand) for operand in operands), strict=True)
    if name in _OPERATIONS:
        return from_lanes(result, [_OPERATIONS[name](*row) for row in rows])
    if name in _CONVERSIONS:
        return from_lanes(result, [_CONVERSIONS[name](*row, result.scalar.bits) for row in rows])
    raise UnsupportedError(f"llvm.{name}")
