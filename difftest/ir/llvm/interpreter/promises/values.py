"""The attributes of a value. One that breaks them is poison, which noundef makes undefined."""

from difftest.ir.llvm.attributes import NO_ATTRIBUTES, Attributes
from difftest.ir.llvm.interpreter.data import Datum, Operation, per_scalar
from difftest.ir.llvm.types import FloatType, Type
from difftest.ir.machine.bitwise import bounds
from difftest.ir.machine.intervals import possible_classes
from difftest.ir.machine.memory import Memory
from difftest.ir.machine.pointers import Pointer, Scalar
from difftest.ir.machine.stops import Undefined, Undetermined
from difftest.ir.machine.values import (
    apply_to_open,
    assume,
    is_poison,
    mask_of,
    may_be,
    poison,
    require_defined,
)
from difftest.ir.numerics.integers import wrap
from difftest.model.values import Open, Value, witness


def enforcer(said: Attributes, type: Type, memory: Memory) -> Operation | None:
    """Takes the value and gives it back, perhaps as poison. None if there is nothing to enforce."""
    if said is NO_ATTRIBUTES or not type.leaf_count:
        return None
    pointee = said.sret or said.byval or dict(said.typed).get("byref")
    size = max(said.dereferenceable, pointee.layout(memory.target).size if pointee else 0)
    is_written = "writable" in said.flags or said.sret is not None
    must_be_defined = bool("noundef" in said.flags or size or said.dereferenceable_or_null)
    align, is_nonnull = 1 if said.byval else said.align or 1, "nonnull" in said.flags
    narrows = is_nonnull or align > 1 or bool(said.ranges or said.nofpclass)
    require = assume if memory.concrete else require_defined

    def defined(value: Datum) -> Datum:
        if isinstance(value, Open):
            require(value, "noundef is broken by")
        return value

    def for_lane(lane: Type) -> Operation:
        def enforce(value: Scalar) -> Scalar:
            if isinstance(value, Pointer):
                allocation = value.allocation
                if (
                    align > allocation.align
                    or value.offset % align
                    or not 0 <= value.offset <= allocation.size
                ):
                    value = _pointer(value, align, is_nonnull, lane.bits, memory)
            elif narrows and not is_poison(value):
                value = (
                    _address(value, align, is_nonnull, lane.bits)
                    if lane.is_pointer
                    else _number(value, said, lane)
                )
            if must_be_defined:
                defined(value)
                if size:
                    _require_memory(value, size, memory, write=is_written)
                if said.dereferenceable_or_null and value != 0:
                    _require_memory(value, said.dereferenceable_or_null, memory, write=False)
            return value

        return enforce if narrows or size or said.dereferenceable_or_null else defined

    return per_scalar(for_lane, type) if must_be_defined or narrows else None


def _number(value: Value, said: Attributes, type: Type) -> Value:
    def holds(least: int, most: int) -> bool:
        return any(
            wrap(least - low, type.bits) + most - least < wrap(high - low, type.bits)
            for low, high in said.ranges
        )

    def keep(bits: int) -> int | None:
        if isinstance(type, FloatType):
            return None if possible_classes(bits, type.format) & said.nofpclass else bits
        return bits if holds(bits, bits) else None

    if isinstance(value, int):
        return poison(type.bits) if keep(value) is None else value
    if isinstance(type, FloatType):
        if not possible_classes(value, type.format) & said.nofpclass:
            return value
    elif holds(*bounds(value)):
        return value
    return apply_to_open(keep, type.bits, (value,), is_total=False)


def _address(value: Value, align: int, is_nonnull: bool, width: int) -> Value:
    """A pointer into no allocation that we know."""

    def keep(bits: int) -> int | None:
        return None if bits % align or (is_nonnull and not bits) else bits

    if not (witness(value) | mask_of(value)) % align and not (is_nonnull and may_be(value, 0)):
        return value
    return poison(width) if isinstance(value, int) else apply_to_open(keep, width, (value,), is_total=False)


def _pointer(pointer: Pointer, align: int, is_nonnull: bool, width: int, memory: Memory) -> Scalar:
    assured = pointer.allocation.align
    if align > assured and not pointer.offset % assured and not memory.concrete:
        raise Undetermined("alignment that depends on an address")
    return poison(width) if pointer.bits % align or (is_nonnull and not pointer.bits) else pointer


def _require_memory(pointer: Scalar, size: int, memory: Memory, *, write: bool) -> None:
    watch, memory.watch = memory.watch, None
    try:
        memory.checked(pointer, size, 1, write=write)
    except Undefined:
        raise Undefined("dereferenceable is broken") from None
    finally:
        memory.watch = watch
