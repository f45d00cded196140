"""Calls of the C library. What needs no outside world is part of the module, so any engine can run it."""

from collections.abc import Callable, Sequence

from difftest.ir import llvm
from difftest.ir.machine.pointers import POINTER_BITS
from difftest.ir.wasm import Import
from difftest.ir.wasm.libc import FUNCTIONS
from difftest.ir.wasm.operators import LIBC
from difftest.lowerings.llvm_to_wasm import memory, storage
from difftest.lowerings.llvm_to_wasm.backend.assembly import Assembly
from difftest.lowerings.llvm_to_wasm.backend.code import Code
from difftest.lowerings.llvm_to_wasm.backend.graph import Exit, Routine, Word, Words
from difftest.lowerings.llvm_to_wasm.representation import from_scalar, scalar, take
from difftest.lowerings.llvm_to_wasm.scalars import floats, integers
from difftest.lowerings.llvm_to_wasm.scalars.limbs import Int
from difftest.lowerings.llvm_to_wasm.scalars.routines import Loop, return_if, routine, when
from difftest.lowerings.llvm_to_wasm.unit import Unit, wasm_type
from difftest.model.errors import UnsupportedError

_TYPES = {"i": llvm.I32, "l": llvm.I64, "p": llvm.PTR, "f": llvm.FLOAT, "d": llvm.DOUBLE, "v": llvm.VOID}
_HANDLER_FIELDS = (0, 8, 16)  # the next handler, the function, its argument


def signature_of(name: str) -> llvm.FunctionType:
    if name not in FUNCTIONS:
        raise UnsupportedError("a call of an unknown function", name)
    row = FUNCTIONS[name]
    return llvm.FunctionType(_TYPES[row.result], [_TYPES[letter] for letter in row.params], row.variadic)


def call_library(unit: Unit, code: Code, name: str, words: Sequence[Word]) -> Words:
    """The arguments fit `signature_of(name)`."""
    signature = signature_of(name)
    if name in ("abort", "__assert_fail"):
        code.trap()
        return ()
    args = [scalar(code, arg) for arg in take(signature.params, words)]
    if name in _ON_THE_HEAP:
        result = _ON_THE_HEAP[name](*args, unit.layout.stack_end)
    elif name in _SELF_CONTAINED:
        result = _SELF_CONTAINED[name](*args)
    else:
        if name == "exit" and has_exit_work(unit):
            code.call(exit_work(unit))
        return code.call(_import(unit.assembly, name, signature), words)
    return () if signature.result is llvm.VOID else from_scalar(signature.result, result).words


def _import(assembly: Assembly, name: str, signature: llvm.FunctionType) -> Routine:
    imported = Import(LIBC, name)
    assembly.needs_memory = True
    return assembly.once(imported, lambda: assembly.add_routine(*wasm_type(signature), imported))


def has_exit_work(unit: Unit) -> bool:
    return bool(unit.structors("llvm.global_dtors")) or _has_handlers(unit)


def _has_handlers(unit: Unit) -> bool:
    return not unit.module.functions.keys().isdisjoint(("atexit", "__cxa_atexit"))


def exit_work(unit: Unit) -> Routine:
    """Runs the exit handlers, last first, and then the destructors."""

    def make() -> Routine:
        code = Code(unit.assembly, unit.assembly.add_routine(()))
        if _has_handlers(unit):
            _run_handlers(unit, code)
        call_structors(unit, code, unit.structors("llvm.global_dtors")[::-1])
        code.leave(Exit.RETURN)
        return code.routine

    return unit.assembly.once(exit_work, make)


def call_structors(unit: Unit, code: Code, functions: Sequence[llvm.Function]) -> None:
    for function in functions:
        if function.is_declaration or function.args or function.variadic:
            raise UnsupportedError("a constructor or destructor that is not defined or has parameters")
        code.call(unit.routines[function])


def _handlers(code: Code) -> storage.Register:
    return storage.Register(code, "exit handlers", 0)


def _add_handler(function: Int, argument: Int, heap: int) -> Int:
    handlers, record = _handlers(function.code), storage.malloc(function.like(8 * len(_HANDLER_FIELDS)), heap)
    for offset, field in zip(_HANDLER_FIELDS, (handlers.get(), function, argument), strict=True):
        memory.store_bits(field, record, offset)
    handlers.set(record)
    return Int.literal(function.code, 32, 0)


def _run_handlers(unit: Unit, code: Code) -> None:
    """A handler may or may not take its argument, so each is called directly."""
    handlers = _handlers(code)
    loop = Loop(handlers.get())
    (record,) = loop.values
    loop.leave_if(record.eq(0))
    rest, address, argument = (memory.load_bits(POINTER_BITS, record, at) for at in _HANDLER_FIELDS)
    handlers.set(rest)
    for function in dict.fromkeys(unit.layout.table):
        if function.signature.params in ((), (llvm.PTR,)) and not function.variadic:
            with when(address.eq(unit.layout.addresses[function])):
                code.call(unit.routines[function], argument.limbs[: len(function.args)])
    loop.repeat_with(handlers.get())


def _copy(destination: Int, source: Int, size: Int) -> Int:
    memory.copy(destination, source, size)
    return destination


def _fill(destination: Int, byte: Int, size: Int) -> Int:
    memory.fill(destination, byte, size)
    return destination


@routine
def _compare(left: Int, right: Int, size: Int, stops_at_zero: bool) -> Int:
    loop = Loop(size.like(0))
    (at,) = loop.values
    loop.leave_if(at.eq(size))
    ours, theirs = (memory.load_bits(8, side + at).resize(32) for side in (left, right))
    return_if(ours.ne(theirs) | ours.eq(0) if stops_at_zero else ours.ne(theirs), ours - theirs)
    loop.repeat_with(at + 1)
    return Int.literal(size.code, 32, 0)


@routine
def _length(text: Int) -> Int:
    loop = Loop(text)
    (end,) = loop.values
    loop.leave_if(memory.load_bits(8, end).eq(0))
    loop.repeat_with(end + 1)
    return end - text


def _duplicate(text: Int, heap: int) -> Int:
    size = _length(text) + 1
    return _copy(storage.malloc(size, heap), text, size)


# These take the heap's address after their arguments.
_ON_THE_HEAP: dict[str, Callable[..., Int]] = {
    "malloc": storage.malloc,
    "calloc": storage.calloc,
    "realloc": storage.realloc,
    "free": storage.free,
    "aligned_alloc": lambda align, size, heap: storage.allocate(size, align.pick("ugt", 16), heap),
    "strdup": _duplicate,
    "atexit": lambda function, heap: _add_handler(function, function.like(0), heap),
    "__cxa_atexit": lambda function, argument, _, heap: _add_handler(function, argument, heap),
}
_MATH = {
    **{
        name: name
        for name in ("fabs", "sqrt", "floor", "ceil", "round", "rint", "nearbyint", "copysign", "fma")
    },
    "trunc": "ftrunc",
    "fmod": "frem",
    "fmin": "minnum",
    "fmax": "maxnum",
}
_SELF_CONTAINED: dict[str, Callable[..., Int]] = {
    **{
        name + suffix: floats.OPERATIONS[operation]
        for name, operation in _MATH.items()
        for suffix in ("", "f")
    },
    **dict.fromkeys(("abs", "labs", "llabs"), integers.OPERATIONS["abs"]),
    **dict.fromkeys(("memcpy", "memmove"), _copy),
    **dict.fromkeys(("memcmp", "bcmp"), lambda left, right, size: _compare(left, right, size, False)),
    "memset": _fill,
    "strlen": _length,
    "strcmp": lambda left, right: _compare(left, right, left.like(-1), True),
    "strncmp": lambda left, right, size: _compare(left, right, size, True),
    "strcpy": lambda destination, source: _copy(destination, source, _length(source) + 1),
}
