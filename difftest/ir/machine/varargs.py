"""Variadic arguments as x86-64's System V ABI lays them out, since clang reads a va_list directly."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto

from difftest.ir.machine.allocations import Storage
from difftest.ir.machine.memory import Memory
from difftest.ir.machine.pointers import Pointer, Scalar
from difftest.model.errors import UnsupportedError
from difftest.model.values import Kind, Shape

VA_LIST_BYTES = 24
_INTEGER_OFFSET, _VECTOR_OFFSET, _STACK_AREA, _REGISTER_AREA = 0, 4, 8, 16  # a va_list's fields
_INTEGERS_END, _VECTORS_END = 6 * 8, 6 * 8 + 8 * 16  # in the register area
_LONG_DOUBLE = Shape(Kind.FLOAT, 80)


class Passing(Enum):
    INTEGER = auto()  # integers and pointers
    VECTOR = auto()  # floats, and vectors of up to 16 bytes
    STACK = auto()


@dataclass(frozen=True, slots=True)
class Slot:
    """How an argument is passed."""

    passing: Passing
    size: int
    align: int = 8

    @property
    def stack_bytes(self) -> int:
        return self.size + -self.size % 8

    @property
    def register_bytes(self) -> int:
        return 16 if self.passing is Passing.VECTOR else self.stack_bytes

    def fits(self, register_offset: int) -> bool:
        end = _VECTORS_END if self.passing is Passing.VECTOR else _INTEGERS_END
        return self.passing is not Passing.STACK and register_offset + self.register_bytes <= end


def slot_of(shape: Shape, align: int) -> Slot:
    if not 0 < shape.bits <= 128:
        raise UnsupportedError("a variadic argument that is an aggregate or wider than 128 bits")
    if shape == _LONG_DOUBLE:
        return Slot(Passing.STACK, 16, 16)
    passing = Passing.VECTOR if shape.is_float or shape.lanes else Passing.INTEGER
    return Slot(passing, (shape.bits + 7) // 8, max(align, 8))


class VariadicArguments:
    """Those of one call. Each extra one comes with a function that stores it at an address.

    The interpreter releases `registers` and `stack` when the callee returns.
    """

    def __init__(
        self, memory: Memory, named: Iterable[Slot], extra: Iterable[tuple[Slot, Callable[[Pointer], object]]]
    ) -> None:
        self._memory = memory
        self._next = {Passing.INTEGER: 0, Passing.VECTOR: _INTEGERS_END, Passing.STACK: 0}
        self.registers = memory.allocate(_VECTORS_END, 16, Storage.STACK)
        for slot in named:
            self._take_register(slot)
        self._first = dict(self._next)
        on_stack, size = [], 0
        for slot, store in extra:
            if register := self._take_register(slot):
                store(register)
            else:
                size += -size % slot.align
                on_stack.append((size, store))
                size += slot.stack_bytes
        self.stack = memory.allocate(size, 64, Storage.STACK)
        for offset, store in on_stack:
            store(self.stack.moved(offset))

    def _take_register(self, slot: Slot) -> Pointer | None:
        offset = self._next[slot.passing]
        if not slot.fits(offset):
            return None
        self._next[slot.passing] += slot.register_bytes
        return self.registers.moved(offset)

    def start(self, va_list: Scalar) -> None:
        memory, fields = self._memory, self._memory.checked(va_list, VA_LIST_BYTES, 1, write=True)
        memory.store(fields.moved(_INTEGER_OFFSET), self._first[Passing.INTEGER], 32)
        memory.store(fields.moved(_VECTOR_OFFSET), self._first[Passing.VECTOR], 32)
        memory.store(fields.moved(_STACK_AREA), self.stack, 64)
        memory.store(fields.moved(_REGISTER_AREA), self.registers, 64)


def next_argument(memory: Memory, va_list: Scalar, slot: Slot) -> Pointer:
    """Where the next argument is. It moves the list past it."""
    fields = memory.checked(va_list, VA_LIST_BYTES, 1, write=True)
    counter = fields.moved(_VECTOR_OFFSET if slot.passing is Passing.VECTOR else _INTEGER_OFFSET)
    offset = memory.decide(memory.load(counter, 32), "va_arg of")
    if slot.fits(offset):
        memory.store(counter, offset + slot.register_bytes, 32)
        return memory.resolve(memory.load_pointer(fields.moved(_REGISTER_AREA)), "va_arg").moved(offset)
    stack = memory.resolve(memory.load_pointer(fields.moved(_STACK_AREA)), "va_arg")
    place = stack.moved(-stack.offset % slot.align)
    memory.store(fields.moved(_STACK_AREA), place.moved(slot.stack_bytes), 64)
    return place
