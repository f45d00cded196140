"""What every library function works with: the program's memory, the target's types, and the process."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NoReturn, TypeVar

from difftest.ir.libc.table import VARIABLES
from difftest.ir.machine.allocations import Storage
from difftest.ir.machine.memory import Memory
from difftest.ir.machine.pointers import Pointer, Scalar
from difftest.ir.machine.stops import Exhausted, Undefined
from difftest.ir.machine.values import derived, either
from difftest.ir.numerics.integers import ones, signed, wrap
from difftest.ir.target import Target
from difftest.model.errors import UnsupportedError
from difftest.model.values import Kind, Pattern, Shape, Value

ENOENT, EBADF, ENOMEM, EACCES, EEXIST, EINVAL, ESPIPE, EDOM, ERANGE = 2, 9, 12, 13, 17, 22, 29, 33, 34
EOF = -1
BYTES_PER_STEP = 256  # what one unit of fuel buys of a bulk operation on memory
_ITEMS_PER_STEP = 4  # of the characters that are looked at one by one
_MOST_CALLBACKS = 32  # inside one another. Each takes some of Python's own stack
_State = TypeVar("_State")


class Host:
    """The running program, as the library sees it. This one has no functions and drops all output."""

    fuel = 0  # what is left

    def write(self, data: bytes) -> None:
        """To standard output."""

    def write_error(self, data: bytes) -> None:
        """To standard error."""

    def charge_for(self, size: int) -> int:
        """Is told the bytes of each bulk operation on memory, and gives them back."""
        return size

    def may_touch_hidden(self, write: bool) -> bool:
        """Whether the promises in force allow access to memory that the program cannot reach."""
        return True

    def call_back(
        self, pointer: Scalar, args: Sequence[Scalar], params: Sequence[Shape], result: Shape | None
    ) -> Any:
        raise UnsupportedError("a library function that calls the program")

    def mark(self) -> object:
        """The call of `setjmp` that is running."""
        raise UnsupportedError("setjmp")

    def jump(self, mark: object, value: int) -> NoReturn:
        """Makes that call return again."""
        raise UnsupportedError("longjmp")


@cache
def c_types(target: Target) -> dict[str, Shape]:
    """By the letters of a prototype. A long double is whatever the caller says."""
    pointer = target.pointer_bits
    int_bits = 16 if target.architecture in ("avr", "msp430") else 32
    long_bits = 32 if "windows" in target.triple or pointer < 32 else pointer
    integers = {"i": int_bits, "c": int_bits, "l": long_bits, "q": 64, "o": 128}
    return {
        **{letter: Shape(Kind.INT, bits) for letter, bits in integers.items()},
        **dict.fromkeys("pV", Shape(Kind.ADDRESS, pointer)),
        **dict.fromkeys("zr", Shape(Kind.INT, target.pointer().index_bits)),
        "f": Shape(Kind.FLOAT, 32),
        "d": Shape(Kind.FLOAT, 64),
    }


class Context:
    """The library's state for one run. Its functions raise a Stop or UnsupportedError."""

    def __init__(self, memory: Memory, host: Host) -> None:
        self.memory, self.host = memory, host
        self.types = c_types(memory.target)
        self.int_bits, self.long_bits, self.size_bits, self.pointer_bits = (
            self.types[letter].bits for letter in "ilzp"
        )
        self.pointer_bytes = self.pointer_bits // 8
        self.wchar_bytes = 4  # a module may say otherwise
        self.exit_handlers: list[tuple[Scalar, tuple[Scalar, ...]]] = []  # with their arguments
        self._states: dict[object, Any] = {}
        self._constants: dict[bytes, Pointer] = {}
        self._callbacks = 0

    def state(self, make: Callable[["Context"], _State]) -> _State:
        """What a family of functions keeps between calls. It is made when it is first needed."""
        if make not in self._states:
            self._states[make] = make(self)
        state: _State = self._states[make]
        return state

    def variable(self, name: str) -> Pointer | None:
        """The address of one of the library's own globals."""
        return self.state(VARIABLES[name].make) if name in VARIABLES else None

    def change_hidden_state(self) -> None:
        if not self.host.may_touch_hidden(True):
            raise Undefined("library call that a memory attribute forbids")

    def call_back(
        self, pointer: Scalar, args: Sequence[Scalar], result: str = "", *, params: str = ""
    ) -> Any:
        """Calls one of the program's functions. Types are letters, and the arguments pointers unless said."""
        if self._callbacks >= _MOST_CALLBACKS:
            raise Exhausted("stack")
        self._callbacks += 1
        try:
            shapes = [self.types[letter] for letter in params or "p" * len(args)]
            return self.host.call_back(pointer, args, shapes, self.types.get(result))
        finally:
            self._callbacks -= 1

    def take_step(self) -> None:
        """For a loop over the program's memory, which may have no end."""
        self.host.charge_for(BYTES_PER_STEP)
        if self.host.fuel < 0:
            raise Exhausted("fuel")

    def decide(self, value: Value) -> int:
        return self.memory.decide(value, "libc call with")

    def some(self, usual: int, mask: int) -> Value:
        """A result of which C leaves these bits open."""
        return usual if self.memory.concrete else derived(usual, mask, ())

    def some_but_zero(self, usual: int, *, may_be_negative: bool) -> Value:
        bits = self.int_bits - (not may_be_negative)
        return usual if self.memory.concrete else derived(usual, ones(bits), (), (_any_bit_set(bits),))

    def at(self, pointer: Scalar, offset: int) -> Pointer:
        return self.memory.resolve(pointer, "access").moved(offset)

    def walk(self, start: Scalar, limit: int | None = None, unit: int = 1) -> Iterator[Value]:
        """The characters from `start` on, each read only when it is asked for. A negative unit goes back."""
        load, size, index = self.memory.load, abs(unit), 0
        first = self.at(start, 0) if limit != 0 else None
        while first and index != limit:
            if index % _ITEMS_PER_STEP == 0:
                self.take_step()
            yield load(first.moved(index * unit), 8 * size, size)
            index += 1

    def read_string(self, pointer: Scalar, limit: int | None = None) -> bytes:
        text = self.memory.read_string(pointer, limit if limit is None else min(limit, ones(48)))
        self.host.charge_for(len(text))
        return text

    def write_string(self, pointer: Scalar, text: bytes) -> None:
        self.memory.write_bytes(pointer, text + b"\0")
        self.host.charge_for(len(text))

    def copy(self, destination: Scalar, source: Scalar, size: int, *, may_overlap: bool = False) -> None:
        if size < 0:
            raise Undefined("copy of a range that ends before it starts")
        self.memory.copy(destination, source, size, may_overlap=may_overlap)
        self.host.charge_for(size)

    def require_apart(self, written: Scalar, size: int, other: Scalar, other_size: int) -> None:
        """For the pointers that C marks `restrict`, and LLVM `noalias`."""
        if size and other_size:
            first, second = self.at(written, 0), self.at(other, 0)
            if first.allocation is second.allocation and -other_size < second.offset - first.offset < size:
                raise Undefined("copy between overlapping ranges")

    def require_readable(self, pointer: Scalar, size: int) -> None:
        """For bytes that a function need not read, and that LLVM takes to be there."""
        with self.memory.unwatched():
            self.memory.checked(pointer, size, 1, write=False)

    def load(self, pointer: Scalar, bits: int, offset: int = 0) -> int:
        """An unsigned number, decided."""
        return self.decide(self.memory.load(self.at(pointer, offset), bits))

    def load_signed(self, pointer: Scalar, bits: int, offset: int = 0) -> int:
        return signed(self.load(pointer, bits, offset), bits)

    def store(self, pointer: Scalar, number: int, bits: int, offset: int = 0) -> None:
        self.memory.store(self.at(pointer, offset), wrap(number, bits), bits)

    def load_pointer(self, pointer: Scalar, index: int = 0) -> Scalar:
        """`index` counts pointers."""
        return self.memory.load_pointer(self.at(pointer, index * self.pointer_bytes))

    def store_pointer(self, pointer: Scalar, value: Scalar, index: int = 0) -> None:
        place, align = self.at(pointer, index * self.pointer_bytes), self.memory.target.pointer().align
        self.memory.store(place, value, self.pointer_bits, align)

    def allocate(self, size: int) -> Pointer:
        """Zeroed memory of the library's own."""
        return self.memory.allocate(size, 16, Storage.LIBRARY, zeroed=True)

    def record(self, *fields: Scalar) -> Pointer:
        """A struct of the library's own, each of whose fields is as wide as a pointer."""
        start = self.allocate(len(fields) * self.pointer_bytes)
        for index, field in enumerate(fields):
            self.store_pointer(start, field, index)
        return start

    def constant(self, data: bytes) -> Pointer:
        if data not in self._constants:
            pointer = self._constants[data] = self.allocate(len(data))
            self.memory.write_bytes(pointer, data)
            pointer.allocation.make_constant()
        return self._constants[data]

    def set_errno(self, code: int, *, is_certain: bool = True) -> None:
        """It is not certain where LLVM may rewrite the call into something that sets nothing."""
        place = self.state(errno_location)
        if is_certain or self.memory.concrete:
            self.memory.store(place, code, self.int_bits)
        else:
            old = self.memory.load(place, self.int_bits)
            self.memory.store(place, either(code, old, self.int_bits), self.int_bits)


def errno_location(libc: Context) -> Pointer:
    return libc.allocate(libc.int_bits // 8)


def is_same(left: Scalar, right: Scalar) -> bool:
    """Of two pointers that are decided."""
    if isinstance(left, Pointer) and isinstance(right, Pointer):
        return left.allocation is right.allocation and left.offset == right.offset
    return left == right


@cache
def _any_bit_set(bits: int) -> tuple[Pattern, ...]:
    return tuple(Pattern(1 << bit, 1 << bit) for bit in range(bits))
