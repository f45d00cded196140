"""The C library as Wasm imports it, from the module "libc". docs/lowerings/llvm-to-wasm.md has the ABI."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from difftest.ir import libc
from difftest.ir.machine.allocations import Allocation, Storage
from difftest.ir.machine.memory import Memory
from difftest.ir.machine.pointers import POINTER_BITS, POINTER_BYTES, Pointer, Scalar, pointer_to_integer
from difftest.ir.machine.varargs import VA_LIST_BYTES
from difftest.ir.wasm.meanings.signals import Undetermined
from difftest.ir.wasm.module import ExternKind, Module
from difftest.ir.wasm.types import F32, F64, I32, I64, FuncType
from difftest.model.cases import Call
from difftest.model.errors import InvalidError, UnsupportedError
from difftest.model.outcomes import Result, Status
from difftest.model.values import Value, witness

if TYPE_CHECKING:
    from difftest.ir.wasm.interpreter.memory import LinearMemory

ALLOCATE_EXPORT = "difftest_allocate"  # gives memory for `main`'s arguments
FINISH_EXPORT = "difftest_finish"  # runs exit handlers and destructors once `main` has returned
STDOUT = 1 << 32  # the `FILE *` of standard output
NO_REGISTERS_LEFT = 48 | 176 << 32  # the first two fields of a va_list whose arguments are all in memory

_TYPES = {"i": I32, "l": I64, "p": I64, "f": F32, "d": F64}
_THE_MODULES_OWN = {
    "malloc",
    "calloc",
    "realloc",
    "aligned_alloc",
    "strdup",
    "free",
    "atexit",
    "__cxa_atexit",
}
# The rest of the library keeps memory of its own, or calls the program.
_IMPORTS = """
    printf fprintf sprintf snprintf vprintf vfprintf vsprintf vsnprintf puts fputs putchar fputc putc fwrite
    fflush memcpy memmove memset memcmp bcmp memchr strcmp strncmp strlen strcpy stpcpy strncpy strcat strchr
    exit _exit _Exit abort __assert_fail abs labs llabs
"""
_EXACT_MATH = "fabs sqrt floor ceil trunc round rint nearbyint copysign fmod fmin fmax fma"
_ALLOCATE_TYPE = FuncType((I64,), (I64,))


class Prototype(NamedTuple):
    """Types are letters: i is int, l long, p a pointer, f float, d double, v void."""

    result: str
    params: str
    variadic: bool


def _prototype(name: str) -> Prototype:
    row, letters = libc.FUNCTIONS[name], str.maketrans("czV", "ilp")
    return Prototype(row.result.translate(letters) or "v", row.params.translate(letters), row.variadic)


_MATH = [name + suffix for name in _EXACT_MATH.split() for suffix in ("", "f")]
FUNCTIONS = {name: _prototype(name) for name in (*_IMPORTS.split(), *_MATH, *_THE_MODULES_OWN)}


class _Output(libc.Host):
    def __init__(self, write: Callable[[bytes], object]) -> None:
        self._write = write

    def write(self, data: bytes) -> None:
        self._write(data)


class _View(Memory):
    """Linear memory as the library sees it: one allocation, at address zero."""

    def __init__(self, memories: "Sequence[LinearMemory]", *, follows_witness: bool) -> None:
        super().__init__(1 << 12, concrete=True)
        self._memories = memories
        self._follows_witness = follows_witness
        self._whole = Allocation(0, 0, 1, Storage.GLOBAL, is_open=False)

    def integer_to_pointer(self, address: Value) -> Scalar:
        return (
            super().integer_to_pointer(address) if witness(address) >> 32 else self._inside(witness(address))
        )

    def _inside(self, address: int) -> Scalar:
        if not address or not self._memories:
            return address
        whole = self._whole
        whole.data = self._memories[0].data
        whole.size = whole.readable = whole.writable = len(whole.data)
        return Pointer(whole, address)

    def checked(self, pointer: Scalar, size: int, align: int, *, write: bool) -> Pointer:
        target = super().checked(pointer, size, align, write=write)
        if target.allocation is self._whole:
            linear, start = self._memories[0], target.offset
            if write:
                linear.write(start, linear.data[start : start + size])  # which closes the bytes
            elif linear.open_bits and not self._follows_witness and linear.masks(start, size):
                raise Undetermined("open bytes passed to libc")
        return target


class Library:
    """Where it `follows_witness`, it takes an open value to be the bits that it shows."""

    def __init__(
        self, memories: "Sequence[LinearMemory]", write: Callable[[bytes], object], *, follows_witness: bool
    ) -> None:
        self._follows_witness = follows_witness
        self._memory = _View(memories, follows_witness=follows_witness)
        self._libc = libc.Libc(self._memory, _Output(write))
        self._stdout = self._memory.load_pointer(self._libc.variable("stdout") or 0)
        self._va_list = self._memory.allocate(VA_LIST_BYTES, POINTER_BYTES, Storage.GLOBAL, zeroed=True)

    def function(self, name: str, type_: FuncType) -> Callable[[Sequence[Value]], Sequence[Value]]:
        """What it gives raises one of the machine's stops where the program ends or is undefined."""
        row = FUNCTIONS.get(name)
        if row is None or name in _THE_MODULES_OWN:
            raise UnsupportedError("an unknown import from libc", name)
        letters = row.params + "p" * row.variadic
        results = () if row.result == "v" else (_TYPES[row.result],)
        if type_ != FuncType(tuple(_TYPES[letter] for letter in letters), results):
            raise UnsupportedError("an import from libc with another type than C's", name)
        # Each of printf's kin has a twin that takes a va_list.
        taken, given = ([self._libc.types[it] for it in each] for each in (letters, row.result.strip("v")))
        run = self._libc.function("v" * row.variadic + name, taken, given)

        def call(arguments: Sequence[Value]) -> Sequence[Value]:
            args = list(map(self._argument, letters, arguments))
            result = run(*args[:-1], self._list_of(args[-1])) if row.variadic else run(*args)
            return [] if result is None or not results else [pointer_to_integer(result)]

        return call

    def _argument(self, letter: str, value: Value) -> Scalar:
        if not isinstance(value, int) and not self._follows_witness:
            raise Undetermined("open value passed to libc")
        if letter != "p":
            return witness(value)
        return self._stdout if value == STDOUT else self._memory.integer_to_pointer(value)

    def _list_of(self, area: Scalar) -> Pointer:
        self._memory.store(self._va_list, NO_REGISTERS_LEFT, POINTER_BITS)
        self._memory.store(self._va_list.moved(POINTER_BYTES), area, POINTER_BITS)
        return self._va_list


def require_main(module: Module) -> None:
    exports = {name: module.type_of_function(at) for name, at in module.exported(ExternKind.FUNC).items()}
    if "main" not in exports:
        raise InvalidError('the module exports no function "main"')
    main = exports["main"]
    if main.params != (I32, I64, I64)[: len(main.params)] or main.results not in ((), (I32,), (I64,)):
        raise UnsupportedError("a main with another type than C's")
    if len(main.params) > 1 and (exports.get(ALLOCATE_EXPORT) != _ALLOCATE_TYPE or not module.memories):
        raise UnsupportedError(f"a main that takes argv in a module without {ALLOCATE_EXPORT}")


def run_main(
    module: Module, memories: "Sequence[LinearMemory]", argv: Sequence[str], call: Callable[[Call], Result]
) -> Result:
    """Runs an instance of a module that `require_main` accepts."""
    exports = module.exported(ExternKind.FUNC)
    count, args = len(module.type_of_function(exports["main"]).params), [len(argv)]
    if count > 1:
        strings = [os.fsencode(word) + b"\0" for word in argv]
        table_bytes = POINTER_BYTES * (len(argv) + 1)
        block = call(Call(ALLOCATE_EXPORT, (table_bytes + sum(map(len, strings)),)))
        if block.status is not Status.RETURNED:
            return block
        start = witness(block.values[0])
        table, address = b"", start + table_bytes
        for string in strings:
            table += address.to_bytes(POINTER_BYTES, "little")
            address += len(string)
        memories[0].write(start, table + bytes(POINTER_BYTES) + b"".join(strings))
        args += [start, start + len(table)]  # the null that ends argv is an empty environment too
    result = call(Call("main", tuple(args[:count])))
    if result.status is not Status.RETURNED:
        return result
    if FINISH_EXPORT in exports and (finished := call(Call(FINISH_EXPORT))).status is not Status.RETURNED:
        return finished
    return replace(result, status=Status.EXITED, values=result.values or (0,))
