"""Where a machine or its library is known to differ from LLVM's floats. A run that meets one shows no bug."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from difftest.ir import llvm
from difftest.ir.llvm.interpreter.cases import interpret
from difftest.ir.llvm.interpreter.data import Datum, Operation, exported
from difftest.ir.llvm.types import leaf_types
from difftest.ir.numerics import lanes
from difftest.model.cases import Case
from difftest.model.limits import Limits
from difftest.model.values import witness

_Source = llvm.Argument | llvm.Instruction
_FRACTION_BITS = {32: 23, 64: 52, 128: 112}


class Deviation(NamedTuple):
    description: str
    watches: Callable[[llvm.Instruction], list[llvm.Value]]  # the values of an instruction that it can spoil
    spoils: Callable[[int, int], bool]  # by a float's width and bits

    def is_met(self, case: Case[llvm.Module], limits: Limits) -> bool:
        watched = {value for it in case.program.instructions() for value in self.watches(it)}
        seen = {(it.type, bits) for it in watched if (bits := llvm.bits_of(it)) is not None}

        def observer(source: _Source) -> Operation:
            def note(datum: Datum = None) -> None:
                if datum is not None and source in watched:
                    values = map(witness, exported(datum, source.type))
                    seen.update(zip(leaf_types(source.type), values, strict=True))

            return note

        interpret(case, limits, observer=observer)
        return any(self.spoils(type.scalar.bits, lane) for type, bits in seen for lane in _floats(type, bits))


def first_met(deviations: Iterable[Deviation], case: Case[llvm.Module], limits: Limits) -> str:
    return next((it.description for it in deviations if it.is_met(case, limits)), "")


def _floats(type: llvm.Type, bits: int) -> Iterator[int]:
    if type.is_float and type.scalar.bits in _FRACTION_BITS:
        yield from lanes.split(bits, type.scalar.bits, type.lanes or 1)


def _is_nan(width: int, bits: int) -> bool:
    return bits & (1 << width - 1) - 1 > (1 << width - 1) - (1 << _FRACTION_BITS[width])


def _is_signalling(width: int, bits: int) -> bool:
    return width <= 64 and _is_nan(width, bits) and not bits >> _FRACTION_BITS[width] - 1 & 1


def _is_tiny(width: int, bits: int) -> bool:
    """A result that rounds up to the least normal number is flushed too."""
    return width == 32 and 0 < bits & 0x7FFF_FFFF <= 1 << _FRACTION_BITS[32]


def _returned(instruction: llvm.Instruction) -> list[llvm.Value]:
    return _with_members(instruction.operands) if isinstance(instruction, llvm.Ret) else []


def _in_vectors(instruction: llvm.Instruction) -> list[llvm.Value]:
    """Moving lanes about changes none."""
    values = [instruction, *instruction.operands]
    computes = instruction.opcode.startswith("f") or isinstance(instruction, llvm.Call)
    return values if computes and any(it.type.lanes and it.type.is_float for it in values) else []


def _quad_results(instruction: llvm.Instruction) -> list[llvm.Value]:
    computes = isinstance(instruction, llvm.Binary | llvm.Call)
    return [instruction] if computes and instruction.type.scalar is llvm.FP128 else []


def _quad_products(instruction: llvm.Instruction) -> list[llvm.Value]:
    """The library also multiplies in order to divide, and within its other functions."""
    return [] if instruction.opcode in ("fadd", "fsub") else _quad_results(instruction)


def _with_members(values: list[llvm.Value]) -> list[llvm.Value]:
    found = list(values)
    for value in found:
        found += value.elements if isinstance(value, llvm.AggregateConstant) else ()
    return found


X87_RESULTS = Deviation("a signalling NaN that x86-32 returns through the x87", _returned, _is_signalling)
QUAD_NANS = Deviation("an fp128 NaN, whose payload AArch64's libgcc fills with ones", _quad_results, _is_nan)
QUAD_PRODUCTS = Deviation(
    "an fp128 product, in which compiler-rt before release 20 can lose a carry",
    _quad_products,
    lambda *_: True,
)
NEON_SUBNORMALS = Deviation("a subnormal float, which ARMv7's NEON flushes to zero", _in_vectors, _is_tiny)
