"""What surrounds a program of either SSA IR: the C library, host functions, its start and its end."""

import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from difftest.ir.libc.context import BYTES_PER_STEP, Host
from difftest.ir.libc.library import Libc
from difftest.ir.machine.allocations import Storage
from difftest.ir.machine.memory import Memory
from difftest.ir.machine.pointers import Pointer
from difftest.ir.machine.process import Frame, Process
from difftest.ir.machine.sites import Function
from difftest.ir.machine.stops import Exit, Stop, Thrown, Undefined
from difftest.model.errors import UnsupportedError
from difftest.model.hosts import host_value
from difftest.model.outcomes import Result, Status
from difftest.model.state import HostCall, Region, State
from difftest.model.values import Kind, Shape, Value

Write = Callable[[bytes], object]


class HostedProcess(Process[Frame], Host):
    """Without `write`, it keeps its standard output for the state, and drops its standard error."""

    def __init__(self, memory: Memory, write: Write | None) -> None:
        super().__init__(memory)
        self.libc = Libc(memory, self)
        self._shows_errors = write is not None
        self._output = bytearray()
        self._write = write or self._output.extend
        self._host_calls: list[HostCall] = []
        self._host_values_given = 0

    def write(self, data: bytes) -> None:
        self._write(data)

    def write_error(self, data: bytes) -> None:
        self.charge_for(len(data))
        if self._shows_errors:
            sys.stderr.write(data.decode(errors="replace"))

    def charge_for(self, size: int) -> int:
        self.fuel -= size // BYTES_PER_STEP
        return size

    def call_host(self, name: str, args: Sequence[Value], results: Sequence[Shape]) -> Iterator[int]:
        self._host_calls.append(HostCall(name, tuple(args)))
        numbered = enumerate(results, self._host_values_given)
        self._host_values_given += len(results)
        return (0 if shape.kind is Kind.ADDRESS else host_value(at, shape.bits) for at, shape in numbered)

    def library_function(
        self, name: str, args: Sequence[Shape], results: Sequence[Shape], flags: frozenset[str] = frozenset()
    ) -> Function:
        return self.libc.function(name, args, results, flags)

    def string_table(self, words: Sequence[str]) -> Pointer:
        """As `main` takes its arguments."""
        memory, step = self.memory, self.memory.pointer_bytes
        table = memory.allocate(step * (len(words) + 1), step, Storage.GLOBAL, zeroed=True)
        for index, word in enumerate(words):
            data = os.fsencode(word) + b"\0"
            string = memory.allocate(len(data), 1, Storage.GLOBAL)
            memory.write_bytes(string, data)
            memory.store(table.moved(step * index), string, memory.pointer_bits)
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

    @contextmanager
    def _terminating(self) -> Iterator[None]:
        """For code with no caller: an exception that it does not catch aborts the program."""
        exceptions = self._process.libc.exceptions
        was_set, exceptions.must_be_caught = exceptions.must_be_caught, True
        try:
            yield
        except Thrown as thrown:
            exceptions.terminate(thrown.exception)
        finally:
            exceptions.must_be_caught = was_set

    def _shut_down(self) -> None:
        handlers = self._process.libc.exit_handlers
        try:
            with self._terminating():
                while handlers:
                    self._process.libc.call_back(*handlers.pop())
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
