"""Enforces attributes. A value that breaks one is poison, which noundef makes undefined; a function that
breaks one is undefined."""

from collections.abc import Iterator, Sequence

from difftest.ir.llvm.attributes import NO_ATTRIBUTES, Attributes
from difftest.ir.llvm.instructions import Instruction
from difftest.ir.llvm.interpreter.data import Datum, Operation, per_scalar
from difftest.ir.llvm.interpreter.process import Process
from difftest.ir.llvm.module import Function, Promise
from difftest.ir.llvm.types import FloatType, Type
from difftest.ir.machine.allocations import Allocation
from difftest.ir.machine.bitwise import bounds
from difftest.ir.machine.intrinsics.floats import float_class
from difftest.ir.machine.memory import Memory
from difftest.ir.machine.pointers import POINTER_BITS, Pointer, Scalar, provenance
from difftest.ir.machine.stops import Undefined, Undetermined
from difftest.ir.machine.values import apply_to_open, assume, is_poison, poison
from difftest.ir.numerics.integers import wrap
from difftest.model.values import Open, Value, witness


def enforcer(said: Attributes, type: Type, memory: Memory) -> Operation | None:
    """Takes the value and gives it back, perhaps as poison. None if there is nothing to enforce."""
    if said is NO_ATTRIBUTES:
        return None
    readable = said.dereferenceable or said.dereferenceable_or_null
    must_be_defined = "noundef" in said.flags or readable
    narrows = "nonnull" in said.flags or (said.align and not said.byval) or said.ranges or said.nofpclass
    if not must_be_defined and not narrows:
        return None

    def for_lane(lane: Type) -> Operation:
        def enforce(value: Scalar) -> Scalar:
            if narrows and not is_poison(value):
                if isinstance(value, Pointer) or lane.is_pointer:
                    value = _pointer(value, said, memory)
                else:
                    value = _number(value, said, lane)
            if must_be_defined and isinstance(value, Open):
                assume(value, "noundef is broken by")
            if readable and (said.dereferenceable or value != 0):
                _require_readable(value, readable, memory)
            return value

        return enforce

    return per_scalar(for_lane, type)


def write_guard(process: Process, function: Function, variables: Sequence[Allocation]) -> Operation | None:
    """Takes the arguments, and locks the globals that the function must leave alone, if there are any."""
    if Promise.NO_OTHER_WRITES not in function.promises or not any(map(_may_write, function.instructions())):
        return None

    def guard(*args: Datum) -> None:
        lent = set() if Promise.NO_ARGUMENT_WRITES in function.promises else set(_pointed_at(args))
        process.frames[-1].lock(each for each in variables if each not in lent)
        process.charge_for(len(variables))

    return guard


def _may_write(instruction: Instruction) -> bool:
    return instruction.opcode in ("store", "atomicrmw", "cmpxchg", "call")


def _pointed_at(values: Sequence[Datum]) -> Iterator[Allocation]:
    for value in values:
        if isinstance(value, tuple):  # an aggregate's leaves, or a vector's lanes
            yield from _pointed_at(value)
        elif pointer := (value if isinstance(value, Pointer) else provenance(value)):
            yield pointer.allocation


def require_returned(result: Datum, argument: Datum) -> None:
    """Only what is sure counts: two scalars or lanes that are closed."""
    if type(result) is tuple and type(argument) is tuple:
        for pair in zip(result, argument, strict=False):
            require_returned(*pair)
    elif type(result) is int and type(argument) is int and result != argument:
        raise Undefined("the result is not the argument that is marked returned")


def _number(value: Value, said: Attributes, type: Type) -> Value:
    if isinstance(type, FloatType):
        return poison(type.bits) if float_class(witness(value), type.format) & said.nofpclass else value

    def holds(least: int, most: int) -> bool:
        return any(
            wrap(least - low, type.bits) + most - least < wrap(high - low, type.bits)
            for low, high in said.ranges
        )

    if holds(*bounds(value)):
        return value
    return apply_to_open(lambda bits: bits if holds(bits, bits) else None, type.bits, (value,))


def _pointer(pointer: Scalar, said: Attributes, memory: Memory) -> Scalar:
    align = said.align if said.align and not said.byval else 1
    if isinstance(pointer, Pointer) and not memory.concrete:
        assured = pointer.allocation.align
        if align > assured and not pointer.offset % assured:
            raise Undetermined("alignment that depends on an address")
    address = pointer if isinstance(pointer, int) else pointer.bits
    return poison(POINTER_BITS) if address % align or (pointer == 0 and "nonnull" in said.flags) else pointer


def _require_readable(pointer: Scalar, size: int, memory: Memory) -> None:
    try:
        memory.checked(pointer, size, 1, write=False)
    except Undefined:
        raise Undefined("dereferenceable is broken") from None
