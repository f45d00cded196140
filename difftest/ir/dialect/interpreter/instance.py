"""The state of a running module, as an operation's meaning sees it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from difftest.ir.dialect.core import Operation, Value
from difftest.ir.dialect.types import Type, shapes_of, to_outside
from difftest.ir.libc.runtime import HostedProcess, Write
from difftest.ir.machine.allocations import Allocation
from difftest.ir.machine.memory import Memory
from difftest.ir.machine.pointers import Pointer, Scalar
from difftest.ir.machine.stops import Undefined
from difftest.ir.machine.varargs import Slot, VariadicArguments, slot_of
from difftest.model.errors import UnsupportedError
from difftest.model.hosts import HOST_PREFIX
from difftest.model.values import Shape

Registers = dict[Value | Operation, Any]  # an operation keeps here what it needs while its regions run
Step = Callable[[Registers], Any]


class Frame:
    __slots__ = ("allocations", "extras", "function", "registers")

    def __init__(self, function: Operation, registers: Registers, extras: Sequence[tuple[Type, Any]]) -> None:
        self.function = function
        self.registers = registers
        self.extras = extras  # a variadic function's further arguments
        self.allocations: list[Allocation] = []


class Instance(HostedProcess[Frame]):
    def __init__(self, symbols: Mapping[str, Operation], memory: Memory, write: Write | None) -> None:
        super().__init__(memory, write)
        self.symbols = symbols
        self.is_program = write is not None  # as opposed to a case, whose outcome is compared
        self.addresses: dict[str, Pointer] = {}
        self.observed: dict[str, int] = {}  # how many bytes of each global are part of the state
        self.call: Callable[[Operation, Sequence[Any]], list[Any]]  # the executor sets it
        self.output_events = 0  # writes and host calls so far, whose order a parallel loop leaves open

    def write(self, data: bytes) -> None:
        self.output_events += 1
        super().write(data)

    def call_back(
        self, pointer: Scalar, args: Sequence[Scalar], params: Sequence[Shape], result: Shape | None
    ) -> Any:
        function = self.function_at(pointer)
        signature = function["function_type"]
        taken, given = ([it.machine_shape for it in each] for each in (signature.params, signature.results))
        if taken not in ([], list(params)) or (result and given != [result]):
            raise Undefined("call of a function of another type")
        values = self.call(function, args[: len(taken)])
        return values[0] if result else None

    def function_at(self, pointer: Scalar) -> Operation:
        function = self.memory.function_at(pointer)
        if not isinstance(function, Operation):
            raise UnsupportedError("a call through one of the C++ library's vtables")
        return function

    def address_of(self, symbol: str) -> Pointer:
        if symbol not in self.addresses:
            raise UnsupportedError("an external variable", symbol)
        return self.addresses[symbol]

    def variadic_arguments(self) -> VariadicArguments | None:
        frame = self.frames[-1]
        signature = frame.function["function_type"]
        if not getattr(signature, "variadic", False):
            return None
        if not self.memory.target.is_x86_64_abi:
            raise UnsupportedError("a va_list of another machine than x86-64")
        extras = [(variadic_slot(type_), partial(self._store, type_, value)) for type_, value in frame.extras]
        arguments = VariadicArguments(self.memory, map(variadic_slot, signature.params), extras)
        frame.allocations[:0] = (arguments.registers.allocation, arguments.stack.allocation)
        return arguments

    def _store(self, type_: Type, value: Any, pointer: Pointer) -> None:
        type_.storer(self.memory)(pointer, value)

    def external(self, function: Operation, types: Sequence[Type]) -> Callable[..., list[Any]]:
        """A function that the module only declares, for arguments of these types."""
        name, results = function["sym_name"], function["function_type"].results
        if name.startswith(HOST_PREFIX):
            return partial(self._call_host, name, types, results)
        taken, given = ([it.machine_shape for it in each] for each in (types, results))
        call = self.library_function(name, taken, given)
        return lambda *args: [call(*args)][: len(results)]

    def _call_host(self, name: str, types: Sequence[Type], results: Sequence[Type], *args: Any) -> list[Any]:
        shapes = shapes_of(results)
        if shapes is None or shapes_of(types) is None:
            raise UnsupportedError("a host function of such a type", name)
        self.output_events += 1
        handed = self.call_host(name, to_outside(args, types), shapes)
        return [type_.from_outside(handed) for type_ in results]


def variadic_slot(type_: Type) -> Slot:
    return slot_of(type_.machine_shape, type_.layout.align)
