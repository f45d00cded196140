"""The modelled functions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NoReturn, TypeVar

from difftest.ir.libc.arguments import Extra, MachineArguments
from difftest.ir.libc.formatting import format_printf
from difftest.ir.machine.allocations import Storage
from difftest.ir.machine.floats import float_operation
from difftest.ir.machine.integers import integer_operation
from difftest.ir.machine.memory import Memory
from difftest.ir.machine.pointers import POINTER_BITS, POINTER_BYTES, Pointer, Scalar
from difftest.ir.machine.stops import Abort, Exit, Undefined
from difftest.ir.machine.values import Operation, field
from difftest.ir.numerics.integers import ones, wrap
from difftest.ir.target import TARGET
from difftest.model.errors import UnsupportedError
from difftest.model.values import Open, Pattern, Value

_BELOW_SIGN = ones(31)
_NOT_ZERO = (tuple(Pattern(1 << bit, 1 << bit) for bit in range(31)),)


@dataclass(frozen=True, slots=True)
class LibcFunction:
    """Types are letters: i is int, l long, p a pointer, f float, d double, v void."""

    result: str
    params: str
    variadic: bool
    run: Callable[..., Scalar | None]  # takes the Libc, the arguments and, if variadic, the extra ones


FUNCTIONS: dict[str, LibcFunction] = {}
_Run = TypeVar("_Run", bound=Callable[..., Scalar | None])


def _models(names: str, signature: str) -> Callable[[_Run], _Run]:
    """A signature reads like "i p...": the result, then the parameters."""
    result, _, params = signature.partition(" ")

    def register(run: _Run) -> _Run:
        function = LibcFunction(result, params.removesuffix("..."), params.endswith("..."), run)
        FUNCTIONS.update(dict.fromkeys(names.split(), function))
        return run

    return register


class Libc:
    """The library's state for one run. Its functions raise a Stop or UnsupportedError."""

    def __init__(self, memory: Memory, write: Callable[[bytes], object]) -> None:
        self.memory = memory
        self.write = write
        self.exit_handlers: list[tuple[Scalar, tuple[Scalar, ...]]] = []  # with their arguments
        self._stdout: Pointer | None = None

    def call(self, name: str, args: Sequence[Scalar], extras: Sequence[Extra] = ()) -> Scalar | None:
        """The caller has checked the arguments against FUNCTIONS[name]."""
        function = FUNCTIONS[name]
        return function.run(self, *args, extras) if function.variadic else function.run(self, *args)

    def variable(self, name: str) -> Pointer | None:
        """The address of one of the library's own globals. Ask once for each."""
        if name not in ("stdout", "__dso_handle"):
            return None
        address = self.memory.allocate(POINTER_BYTES, POINTER_BYTES, Storage.GLOBAL, zeroed=True)
        if name == "stdout":
            self._stdout = self.memory.allocate(0, 8, Storage.GLOBAL)
            self.memory.store(address, self._stdout, POINTER_BITS)
        return address

    def _number(self, value: Value) -> int:
        return self.memory.decide(value, "libc call with")

    def _require_stdout(self, stream: Scalar) -> None:
        if not (
            isinstance(stream, Pointer) and self._stdout and stream.allocation is self._stdout.allocation
        ):
            raise UnsupportedError("a stream other than stdout")

    def _some_count(self, usual: int) -> Value:
        """C promises only that it is not negative."""
        return usual if self.memory.concrete else Open(usual, _BELOW_SIGN)

    def _print(self, text: bytes) -> int:
        self.write(text)
        return len(text)

    def _formatted(self, template: Scalar, extras: Sequence[Extra]) -> bytes:
        return format_printf(self.memory.read_string(template), MachineArguments.of_call(self.memory, extras))

    def _formatted_list(self, template: Scalar, va_list: Scalar) -> bytes:
        arguments = MachineArguments.of_va_list(self.memory, va_list)
        return format_printf(self.memory.read_string(template), arguments)

    def _write_cut(self, buffer: Scalar, size: Value, text: bytes) -> int:
        if room := self._number(size):
            self.memory.write_bytes(buffer, text[: room - 1] + b"\0")
        return len(text)

    @_models("printf", "i p...")
    def _printf(self, template: Scalar, extras: Sequence[Extra]) -> int:
        return self._print(self._formatted(template, extras))

    @_models("fprintf", "i pp...")
    def _fprintf(self, stream: Scalar, template: Scalar, extras: Sequence[Extra]) -> int:
        self._require_stdout(stream)
        return self._printf(template, extras)

    @_models("vprintf", "i pp")
    def _vprintf(self, template: Scalar, va_list: Scalar) -> int:
        return self._print(self._formatted_list(template, va_list))

    @_models("vfprintf", "i ppp")
    def _vfprintf(self, stream: Scalar, template: Scalar, va_list: Scalar) -> int:
        self._require_stdout(stream)
        return self._vprintf(template, va_list)

    @_models("sprintf", "i pp...")
    def _sprintf(self, buffer: Scalar, template: Scalar, extras: Sequence[Extra]) -> int:
        return self._snprintf(buffer, ones(64), template, extras)

    @_models("snprintf", "i plp...")
    def _snprintf(self, buffer: Scalar, size: Value, template: Scalar, extras: Sequence[Extra]) -> int:
        return self._write_cut(buffer, size, self._formatted(template, extras))

    @_models("vsnprintf", "i plpp")
    def _vsnprintf(self, buffer: Scalar, size: Value, template: Scalar, va_list: Scalar) -> int:
        return self._write_cut(buffer, size, self._formatted_list(template, va_list))

    @_models("puts", "i p")
    def _puts(self, text: Scalar) -> Value:
        return self._some_count(self._print(self.memory.read_string(text) + b"\n"))

    @_models("fputs", "i pp")
    def _fputs(self, text: Scalar, stream: Scalar) -> Value:
        self._require_stdout(stream)
        self.write(self.memory.read_string(text))
        return self._some_count(1)

    @_models("putchar", "i i")
    def _putchar(self, character: Value) -> int:
        byte = self._number(field(character, 0, 8))
        self.write(bytes([byte]))
        return byte

    @_models("fputc putc", "i ip")
    def _fputc(self, character: Value, stream: Scalar) -> int:
        self._require_stdout(stream)
        return self._putchar(character)

    @_models("fwrite", "l pllp")
    def _fwrite(self, data: Scalar, size: Value, count: Value, stream: Scalar) -> Value:
        self._require_stdout(stream)
        return (
            count
            if self._print(self.memory.read_bytes(data, self._number(size) * self._number(count)))
            else 0
        )

    @_models("fflush", "i p")
    def _fflush(self, stream: Scalar) -> int:
        if stream != 0:
            self._require_stdout(stream)
        return 0

    @_models("malloc", "p l")
    def _malloc(self, size: Value) -> Pointer:
        return self.memory.allocate(self._number(size), TARGET.malloc_align, Storage.HEAP)

    @_models("calloc", "p ll")
    def _calloc(self, count: Value, size: Value) -> Pointer:
        total = self._number(count) * self._number(size)
        return self.memory.allocate(total, TARGET.malloc_align, Storage.HEAP, zeroed=True)

    @_models("aligned_alloc", "p ll")
    def _aligned_alloc(self, align: Value, size: Value) -> Pointer:
        if self._number(align).bit_count() != 1:
            raise Undefined("alignment that is not a power of two")
        return self.memory.allocate(self._number(size), self._number(align), Storage.HEAP)

    @_models("realloc", "p pl")
    def _realloc(self, old: Scalar, size: Value) -> Pointer:
        if old == 0:
            return self._malloc(size)
        if not self._number(size):
            raise Undefined("realloc to no bytes")
        new = self._malloc(size)
        self.memory.copy(
            new, old, min(new.allocation.size, self.memory.resolve(old, "realloc").allocation.size)
        )
        self.memory.free(old)
        return new

    @_models("free", "v p")
    def _free(self, pointer: Scalar) -> None:
        self.memory.free(pointer)

    @_models("memcpy", "p ppl")
    def _memcpy(self, destination: Scalar, source: Scalar, size: Value) -> Scalar:
        self.memory.copy(destination, source, self._number(size), may_overlap=False)
        return destination

    @_models("memmove", "p ppl")
    def _memmove(self, destination: Scalar, source: Scalar, size: Value) -> Scalar:
        self.memory.copy(destination, source, self._number(size))
        return destination

    @_models("memset", "p pil")
    def _memset(self, destination: Scalar, byte: Value, size: Value) -> Scalar:
        self.memory.fill(destination, field(byte, 0, 8), self._number(size))
        return destination

    def _order(self, left: bytes, right: bytes) -> Value:
        """C fixes only the sign, and LLVM's folding differs from glibc in the rest."""
        difference = next((a - b for a, b in zip(left + b"\0", right + b"\0", strict=False) if a != b), 0)
        if self.memory.concrete or not difference:
            return wrap(difference, 32)
        return Open(wrap(difference, 32), _BELOW_SIGN, alternatives=_NOT_ZERO if difference > 0 else ())

    @_models("memcmp", "i ppl")
    def _memcmp(self, left: Scalar, right: Scalar, size: Value) -> Value:
        return self._order(*(self.memory.read_bytes(side, self._number(size)) for side in (left, right)))

    @_models("bcmp", "i ppl")
    def _bcmp(self, left: Scalar, right: Scalar, size: Value) -> Value:
        order = self._memcmp(left, right, size)
        if isinstance(order, int):
            return order
        return Open(order.bits, ones(32), alternatives=((*_NOT_ZERO[0], Pattern(1 << 31, 1 << 31)),))

    @_models("strcmp", "i pp")
    def _strcmp(self, left: Scalar, right: Scalar) -> Value:
        return self._order(self.memory.read_string(left), self.memory.read_string(right))

    @_models("strncmp", "i ppl")
    def _strncmp(self, left: Scalar, right: Scalar, size: Value) -> Value:
        return self._order(*(self._prefix(side, size) for side in (left, right)))

    def _prefix(self, text: Scalar, size: Value) -> bytes:
        return self.memory.read_string(text, min(self._number(size), ones(48)))

    def _past(self, pointer: Scalar, distance: int) -> Pointer:
        start = self.memory.resolve(pointer, "access")
        return Pointer(start.allocation, start.offset + distance)

    @_models("strlen", "l p")
    def _strlen(self, text: Scalar) -> int:
        return len(self.memory.read_string(text))

    @_models("stpcpy", "p pp")
    def _stpcpy(self, destination: Scalar, source: Scalar) -> Pointer:
        length = self._strlen(source)
        self._memcpy(destination, source, length + 1)
        return self._past(destination, length)

    @_models("strcpy", "p pp")
    def _strcpy(self, destination: Scalar, source: Scalar) -> Scalar:
        return self._memcpy(destination, source, self._strlen(source) + 1)

    @_models("strncpy", "p ppl")
    def _strncpy(self, destination: Scalar, source: Scalar, size: Value) -> Scalar:
        text = self._prefix(source, size)
        self.memory.fill(destination, 0, self._number(size))
        self.memory.write_bytes(destination, text)
        return destination

    @_models("strcat", "p pp")
    def _strcat(self, destination: Scalar, source: Scalar) -> Scalar:
        self._strcpy(self._past(destination, self._strlen(destination)), source)
        return destination

    @_models("strdup", "p p")
    def _strdup(self, text: Scalar) -> Scalar:
        return self._strcpy(self._malloc(self._strlen(text) + 1), text)

    @_models("memchr", "p pil")
    def _memchr(self, data: Scalar, byte: Value, size: Value) -> Scalar:
        wanted = bytes([self._number(field(byte, 0, 8))])
        places = (self._past(data, offset) for offset in range(self._number(size)))
        return next((place for place in places if self.memory.read_bytes(place, 1) == wanted), 0)

    @_models("strchr", "p pi")
    def _strchr(self, text: Scalar, byte: Value) -> Scalar:
        return self._memchr(text, byte, self._strlen(text) + 1)

    @_models("exit", "v i")
    def _exit(self, status: Value) -> NoReturn:
        raise Exit(self._number(status))

    @_models("_exit _Exit", "v i")
    def _exit_at_once(self, status: Value) -> NoReturn:
        raise Exit(self._number(status), is_orderly=False)

    @_models("abort", "v")
    @_models("__assert_fail", "v ppip")
    def _abort(self, *message: Scalar) -> NoReturn:
        raise Abort

    @_models("atexit", "i p")
    @_models("__cxa_atexit", "i ppp")
    def _atexit(self, handler: Scalar, *argument_and_library: Scalar) -> int:
        self.exit_handlers.append((handler, argument_and_library[:1]))
        return 0


def _pure(name: str, letter: str, arity: int, operation: Operation) -> None:
    _models(name, f"{letter} {letter * arity}")(lambda libc, *args: operation(*args))


# Only the functions whose results IEEE 754 fixes: the others differ between C libraries.
# fmt: off
_EXACT_MATH = {
    "fabs": ("fabs", 1), "sqrt": ("sqrt", 1), "floor": ("floor", 1), "ceil": ("ceil", 1),
    "trunc": ("trunc", 1), "round": ("round", 1), "rint": ("rint", 1), "nearbyint": ("nearbyint", 1),
    "copysign": ("copysign", 2), "fmod": ("frem", 2), "fmin": ("minnum", 2), "fmax": ("maxnum", 2),
    "fma": ("fma", 3),
}
# fmt: on
for _name, (_operation, _arity) in _EXACT_MATH.items():
    _pure(_name, "d", _arity, float_operation(_operation, 64))
    _pure(_name + "f", "f", _arity, float_operation(_operation, 32))
_pure("abs", "i", 1, integer_operation("abs", 32, frozenset(["poison"])))
_pure("labs llabs", "l", 1, integer_operation("abs", 64, frozenset(["poison"])))
