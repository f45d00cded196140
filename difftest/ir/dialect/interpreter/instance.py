"""The state of a running module, as an operation's meaning sees it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NoReturn

from difftest.ir.dialect.core import Operation, Value
from difftest.ir.dialect.interpreter.data import loader, storer
from difftest.ir.dialect.layout import layout_of
from difftest.ir.dialect.types import ArrayType, FloatType, StructType, Type, VectorType
from difftest.ir.libc import Abort
from difftest.ir.libc.varargs import VA_LIST_BYTES, Passing, Slot, VariadicArguments, next_argument
from difftest.ir.machine.allocations import Allocation, Storage
from difftest.ir.machine.memory import Memory
from difftest.ir.machine.pointers import Pointer, Scalar
from difftest.ir.machine.stops import Undefined
from difftest.model.errors import UnsupportedError

Registers = dict[Value, Any]


class Frame:
    __slots__ = ("allocations", "extras", "function", "registers")

    def __init__(
        self, function: Operation, registers: Registers, extras: Sequence[tuple[Type, Any]] = ()
    ) -> None:
        self.function = function
        self.registers = registers
        self.extras = extras  # a variadic function's further arguments
        self.allocations: list[Allocation] = []


class Instance:
    def __init__(self, memory: Memory, write: Callable[[bytes], object]) -> None:
        self.memory = memory
        self.write = write  # to standard output
        self.addresses: dict[str, Pointer] = {}
        self.frames: list[Frame] = []

    def address_of(self, symbol: str) -> Pointer:
        if symbol not in self.addresses:
            raise UnsupportedError("an external variable", symbol)
        return self.addresses[symbol]

    def abort(self) -> NoReturn:
        raise Abort

    def allocate_on_stack(self, size: int, align: int) -> Pointer:
        """It lasts until the running function returns."""
        pointer = self.memory.allocate(size, align, Storage.STACK)
        self.frames[-1].allocations.append(pointer.allocation)
        return pointer

    def save_stack(self) -> Pointer:
        return self.allocate_on_stack(0, 1)

    def restore_stack(self, saved: Scalar) -> None:
        mark, allocations = self.memory.resolve(saved, "stackrestore").allocation, self.frames[-1].allocations
        while allocations and allocations[-1] is not mark:
            self.memory.release(allocations.pop())
        if not allocations:
            raise Undefined("stackrestore to a point that this call did not save")

    def start_variadic_arguments(self, va_list: Scalar) -> None:
        frame = self.frames[-1]
        signature = frame.function["function_type"]
        if not getattr(signature, "variadic", False):
            raise Undefined("va_start in a function that is not variadic")
        extras = [(_slot(type_), partial(self._store, type_, value)) for type_, value in frame.extras]
        arguments = VariadicArguments(self.memory, map(_slot, signature.params), extras)
        frame.allocations[:0] = (arguments.registers.allocation, arguments.stack.allocation)
        arguments.start(va_list)

    def _store(self, type_: Type, value: Any, pointer: Pointer) -> None:
        storer(type_, self.memory)(pointer, value, 1)

    def copy_variadic_arguments(self, target: Scalar, source: Scalar) -> None:
        self.memory.copy(target, source, VA_LIST_BYTES)

    def next_variadic_argument(self, va_list: Scalar, type_: Type) -> Any:
        return loader(type_, self.memory)(next_argument(self.memory, va_list, _slot(type_)), 1)


def _slot(type_: Type) -> Slot:
    size, align = layout_of(type_).stride, layout_of(type_).align
    if isinstance(type_, ArrayType | StructType) or size > 16:
        raise UnsupportedError("an aggregate or a wide value in a variadic call")
    return Slot(
        Passing.VECTOR if isinstance(type_, FloatType | VectorType) else Passing.INTEGER, size, max(align, 8)
    )
