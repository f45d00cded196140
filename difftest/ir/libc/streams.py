"""Streams, and the files behind them. Files exist only in the run: none is there until it is written."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import count

from difftest.ir.libc.context import EBADF, Context
from difftest.ir.libc.table import variable
from difftest.ir.machine.allocations import Allocation
from difftest.ir.machine.pointers import Pointer, Scalar
from difftest.ir.machine.stops import Exhausted, Undefined
from difftest.model.errors import UnsupportedError
from difftest.model.values import Value

MAX_FILE_BYTES = 64 << 20  # of all files together
_MOST_DESCRIPTORS = 1024
STANDARD_STREAMS = ("stdin", "stdout", "stderr")
# glibc's inline functions look into a FILE. They find no buffer there, and so call the library.
_FILE_BYTES = 216
_AT_END, _FAILED = 0x10, 0x20  # among the flags that it starts with


@dataclass(slots=True)
class File:
    data: bytearray = field(default_factory=bytearray)
    open_bytes: dict[int, Value] = field(default_factory=dict)  # such as a struct's padding, by position


class Stream:
    def __init__(self, libc: Context, descriptor: int, file: File, mode: str) -> None:
        self._libc, self.descriptor, self.file = libc, descriptor, file
        self.pointer = libc.allocate(_FILE_BYTES)
        self.can_read, self.can_write = "r" in mode or "+" in mode, "r" not in mode or "+" in mode
        self.appends = "a" in mode
        self.sink: Callable[[bytes], object] | None = None  # takes what is written, instead of the file
        self.position = len(file.data) if self.appends and not self.can_read else 0
        self.pushed_back = b""
        self.is_at_end = self.has_failed = False

    @property
    def is_compared(self) -> bool:
        return self.sink != self._libc.host.write_error

    def set_flags(self, *, is_at_end: bool, has_failed: bool) -> None:
        self.is_at_end, self.has_failed = is_at_end, has_failed
        self._libc.store(self.pointer, _AT_END * is_at_end | _FAILED * has_failed, self._libc.int_bits)

    def allows(self, *, write: bool) -> bool:
        """If not, that is an error."""
        if self.can_write if write else self.can_read:
            return True
        self._libc.set_errno(EBADF)
        self.set_flags(is_at_end=self.is_at_end, has_failed=True)
        return False

    def write(self, data: bytes, open_bytes: dict[int, Value] | None = None) -> bool:
        if not self.allows(write=True):
            return False
        if self.sink:
            self.sink(data)
        elif data:
            file = self.file
            start = len(file.data) if self.appends else self.position
            self.position = start + len(data)
            self._libc.state(Streams).grow(self.position - len(file.data))
            file.data += bytes(max(start - len(file.data), 0))
            file.data[start : self.position] = data
            for position in range(start, self.position) if file.open_bytes else ():
                file.open_bytes.pop(position, None)
            file.open_bytes |= {start + offset: byte for offset, byte in (open_bytes or {}).items()}
        return True

    def peek(self, size: int) -> bytes:
        return (self.pushed_back + self.file.data[self.position : self.position + size])[:size]

    def read_raw(self, size: int) -> tuple[bytes, dict[int, Value]]:
        """Up to `size` bytes, and which of them are open."""
        if not self.allows(write=False):
            return b"", {}
        data, first = self.peek(size), self.position - len(self.pushed_back)
        self._libc.host.charge_for(len(data))
        span, held = range(self.position, first + len(data)), self.file.open_bytes
        self.position, self.pushed_back = max(self.position, span.stop), self.pushed_back[size:]
        if len(data) < size:
            self.set_flags(is_at_end=True, has_failed=self.has_failed)
        return data, {at - first: held[at] for at in span if at in held} if held else {}

    def read(self, size: int) -> bytes:
        data, open_bytes = self.read_raw(size)
        for byte in open_bytes.values():
            self._libc.decide(byte)
        return data

    def read_through(self, last: int, limit: int = MAX_FILE_BYTES) -> bytes:
        """Up to and with the byte `last`."""
        if last in self.pushed_back:
            return self.read(min(limit, self.pushed_back.index(last) + 1))
        found = self.file.data.find(last, self.position, self.position + limit)
        return self.read(
            limit if found < 0 else min(limit, len(self.pushed_back) + found + 1 - self.position)
        )


class Streams:
    def __init__(self, libc: Context) -> None:
        self._libc = libc
        self.files: dict[bytes, File] = {}
        self._streams: dict[Allocation, Stream] = {}
        self._standard: dict[int, Stream] = {}
        self._numbered: dict[int, Stream] = {}
        self._room = MAX_FILE_BYTES

    def grow(self, size: int) -> None:
        self._room -= max(size, 0)
        if self._room < 0:
            raise Exhausted("memory")

    def open(self, file: File, mode: str, descriptor: int | None = None) -> Stream:
        if descriptor is None:
            descriptor = next(it for it in count(len(STANDARD_STREAMS)) if it not in self._numbered)
        if descriptor >= _MOST_DESCRIPTORS:
            raise Exhausted("open files")
        stream = Stream(self._libc, descriptor, file, mode)
        self._streams[stream.pointer.allocation] = self._numbered[descriptor] = stream
        return stream

    def standard(self, descriptor: int) -> Stream:
        """Standard input is empty."""
        if descriptor not in self._standard:
            stream = self._standard[descriptor] = self.open(File(), "w" if descriptor else "r", descriptor)
            stream.sink = (None, self._libc.host.write, self._libc.host.write_error)[descriptor]
        return self._standard[descriptor]

    def at(self, pointer: Scalar) -> Stream:
        place = self._libc.memory.resolve(pointer, "access")
        if not place.allocation.is_live:
            raise Undefined("use of a stream that is closed")
        if place.offset or place.allocation not in self._streams:
            raise UnsupportedError("a stream that the library did not open")
        return self._streams[place.allocation]

    def numbered(self, descriptor: int) -> Stream:
        if descriptor in range(len(STANDARD_STREAMS)):
            self.standard(descriptor)
        if descriptor not in self._numbered:
            raise UnsupportedError("a file descriptor that the program has not opened")
        return self._numbered[descriptor]

    def close(self, stream: Stream) -> None:
        del self._streams[stream.pointer.allocation], self._numbered[stream.descriptor]
        self._libc.memory.release(stream.pointer.allocation)


def stream_at(libc: Context, pointer: Scalar) -> Stream:
    libc.change_hidden_state()
    return libc.state(Streams).at(pointer)


def stream_numbered(libc: Context, descriptor: int) -> Stream:
    libc.change_hidden_state()
    return libc.state(Streams).numbered(descriptor)


def standard_stream(libc: Context, name: str) -> Stream:
    """The one that the variable of this name holds now."""
    return stream_at(libc, libc.load_pointer(libc.variable(name) or 0))


def _standard_variable(descriptor: int, libc: Context) -> Pointer:
    return libc.record(libc.state(Streams).standard(descriptor).pointer)


for _descriptor, _name in enumerate(STANDARD_STREAMS):
    variable(_name, partial(_standard_variable, _descriptor), native=_name != "stdin")
