"""What surrounds a program of either SSA IR: the C library, host functions, its start and its end."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from difftest.ir.libc.library import FUNCTIONS, Libc
from difftest.ir.machine.allocations import Storage
from difftest.ir.machine.memory import Memory
from difftest.ir.machine.pointers import POINTER_BITS, POINTER_BYTES, Pointer, Scalar
from difftest.ir.machine.process import Frame, Process
from difftest.ir.machine.sites import Function
from difftest.ir.machine.stops import Exit, Stop, Undefined
from difftest.model.errors import UnsupportedError
from difftest.model.hosts import host_value
from difftest.model.outcomes import Result, Status
from difftest.model.state import HostCall, Region, State
from difftest.model.values import Kind, Shape, Value

Write = Callable[[bytes], object]

_LETTERS = {
    Shape(Kind.INT, 32): "i",
    Shape(Kind.INT, 64): "l",
    Shape(Kind.ADDRESS, POINTER_BITS): "p",
    Shape(Kind.FLOAT, 32): "f",
    Shape(Kind.FLOAT, 64): "d",
}
_BULK = ("memcpy", "memmove", "memset", "memcmp", "bcmp", "malloc")  # their last argument is a size


class HostedProcess(Process[Frame]):
    """Without `write`, it keeps its output for the state."""

    def __init__(self, memory: Memory, write: Write | None) -> None:
        super().__init__(memory)
        self.libc = Libc(memory, self.write)
        self._output = bytearray()
        self._write = write or self._output.extend
        self._host_calls: list[HostCall] = []
        self._host_values_given = 0

    def write(self, data: bytes) -> None:
        self._write(data)

    def call_host(self, name: str, args: Sequence[Value], results: Sequence[Shape]) -> Iterator[int]:
        self._host_calls.append(HostCall(name, tuple(args)))
        numbered = enumerate(results, self._host_values_given)
        self._host_values_given += len(results)
        return (0 if shape.kind is Kind.ADDRESS else host_value(at, shape.bits) for at, shape in numbered)

    def library_function(self, name: str, args: Sequence[Shape], results: Sequence[Shape]) -> Function:
        if name not in FUNCTIONS:
            raise UnsupportedError("external function", f"@{name}")
        function, count = FUNCTIONS[name], len(FUNCTIONS[name].params)
        letters, result = ("".join(_LETTERS.get(shape, "?") for shape in each) for each in (args, results))
        has_right_params = (letters[:count] if function.variadic else letters) == function.params
        if not has_right_params or result not in (function.result, ""):
            raise UnsupportedError("a libc function with another type than C's", f"@{name}")

        def call(*values: Scalar) -> Scalar | None:
            extras = list(zip(letters[count:], values[count:], strict=True))
            returned = self.libc.call(name, values[:count], extras)
            if name in _BULK and isinstance(values[-1], int):
                self.charge_for(values[-1])
            return returned

        return call

    def string_table(self, words: Sequence[str]) -> Pointer:
        """As `main` takes its arguments."""
        memory = self.memory
        table = memory.allocate(POINTER_BYTES * (len(words) + 1), POINTER_BYTES, Storage.GLOBAL, zeroed=True)
        for index, word in enumerate(words):
            data = os.fsencode(word) + b"\0"
            string = memory.allocate(len(data), 1, Storage.GLOBAL)
            memory.write_bytes(string, data)
            memory.store(table.moved(POINTER_BYTES * index), string, POINTER_BITS)
        return table

    def take_state(self, regions: dict[str, Region]) -> State:
        """With the host calls and the output since the last time."""
        state = State({}, regions, tuple(self._host_calls), bytes(self._output))
        self._host_calls.clear()
        self._output.clear()
        return state


class Runner(ABC):
    """Runs a program in steps, each of which gives a Result whatever the program does."""

    _process: HostedProcess[Any]

    @abstractmethod
    def _call_handler(self, pointer: Scalar, args: Sequence[Scalar] = ()) -> None:
        """Calls a function that takes these pointers, or nothing."""

    @abstractmethod
    def _call_destructors(self) -> None: ...

    @abstractmethod
    def _regions(self) -> dict[str, Region]:
        """The bytes of the globals that are observed."""

    @abstractmethod
    def _place(self) -> str:
        """Where the run stopped."""

    def _attempt(self, action: Callable[[], Sequence[Value] | None]) -> Result:
        try:
            try:
                result = Result(values=tuple(action() or ()))
            except Exit as ending:
                if ending.is_orderly:
                    self._shut_down()
                raise
        except (Stop, UnsupportedError) as error:
            result = result_of(error, self._place())
        return replace(result, state=self._process.take_state(self._regions()))

    def _shut_down(self) -> None:
        handlers = self._process.libc.exit_handlers
        try:
            while handlers:
                self._call_handler(*handlers.pop())
            self._call_destructors()
        except Exit as ending:
            if ending.is_orderly:
                raise Undefined("exit while exiting") from None
            raise


def result_of(error: Stop | UnsupportedError, place: str) -> Result:
    if isinstance(error, Stop):
        return error.result(place)
    detail = " at ".join(filter(None, (error.detail, place)))
    return Result(Status.UNSUPPORTED, reason=error.construct, detail=detail)
