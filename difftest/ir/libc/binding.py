"""Fits a call to a function's prototype. Old programs declare `int strlen()`, so integers may be resized."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from difftest.ir.libc.arguments import Arguments
from difftest.ir.libc.context import Context
from difftest.ir.libc.table import CallSite, LibraryFunction, Run
from difftest.ir.machine.casts import cast_operation
from difftest.ir.machine.known_bits import narrowed_bounds
from difftest.ir.machine.pointers import Scalar
from difftest.ir.machine.values import assume, field, pack
from difftest.ir.numerics.integers import ones, signed, wrap
from difftest.model.values import Kind, Open, Shape, Value

_INTEGERS = "ilqzocr"


def fits(function: LibraryFunction, call: CallSite, types: dict[str, Shape]) -> bool:
    count = len(function.params)
    if len(call.params) < count or (len(call.params) > count and not function.variadic):
        return False
    pairs = list(zip(function.params, call.params, strict=False))
    # Without a prototype, a null pointer is passed as the integer 0.
    pairs = [(letter, shape) for letter, shape in pairs if (letter, shape) != ("p", types["i"])]
    if function.result and call.results:
        fields = _fields(function, call.results)
        if len(fields) != len(function.result):
            return False
        pairs += zip(function.result, fields, strict=True)
    if len({shape for letter, shape in pairs if letter == "L"}) > 1:
        return False
    return all(_is_of_type(shape, letter, types) for letter, shape in pairs)


def _fields(function: LibraryFunction, results: Sequence[Shape]) -> Sequence[Shape]:
    """A struct of two small fields is returned as one integer or one vector."""
    if len(function.result) != 2 or len(results) != 1:
        return results
    kind, bits, lanes = results[0]
    if lanes:
        return [Shape(kind, bits)] * lanes
    return [Shape(kind, bits // 2)] * 2 if kind is Kind.INT else results


def _is_of_type(shape: Shape, letter: str, types: dict[str, Shape]) -> bool:
    if shape.lanes or not shape.bits:
        return False
    if letter == "L":
        return shape.kind is Kind.FLOAT and shape.bits >= 64
    return shape.kind is Kind.INT if letter in _INTEGERS else shape == types[letter]


def bind(libc: Context, function: LibraryFunction, call: CallSite) -> Run:
    """The call `fits`. What this gives takes its arguments, and returns a tuple for a struct."""
    finish = _result(libc, function, call.results)
    if function.is_generic:
        made = function.run(libc, call)
        return lambda *args: finish(made(*args))
    run, count = partial(function.run, libc), len(function.params)
    takers = [_argument(libc, *pair) for pair in zip(function.params, call.params, strict=False)]

    def bound(*values: Scalar) -> Any:
        args = [take(value) for take, value in zip(takers, values, strict=False)]
        if function.variadic:
            args.append(Arguments.of_call(libc, call.params[count:], values[count:]))
        return finish(run(*args))

    return bound


def _argument(libc: Context, letter: str, shape: Shape) -> Callable[[Any], Any]:
    if letter == "V":
        return partial(Arguments.of_va_list, libc)
    if letter == "c":
        return lambda value: field(value, 0, 8)
    if letter == "p":
        return _defined
    if letter == "r":
        return lambda value: narrowed_bounds(value, 0)[0]
    if letter not in _INTEGERS:
        return lambda value: value
    bits = min(shape.bits, libc.types[letter].bits)
    if letter == "z":
        return lambda value: libc.decide(value) & ones(bits)
    return lambda value: signed(libc.decide(value) & ones(bits), bits)


def _defined(pointer: Scalar) -> Scalar:
    """LLVM marks many of these `noundef`."""
    if isinstance(pointer, Open):
        assume(pointer, "libc call with")
    return pointer


def _result(libc: Context, function: LibraryFunction, results: Sequence[Shape]) -> Callable[[Any], Any]:
    if not results:
        return lambda value: None
    if not function.result:  # whatever was left in the register
        return lambda value: libc.some(0, ones(results[0].bits))
    fields = _fields(function, results)
    finishers = [_field(libc, function, *pair) for pair in zip(function.result, fields, strict=True)]
    if len(fields) == 1:
        return finishers[0]

    def finish(values: Sequence[Value]) -> Any:
        parts = tuple(each(value) for each, value in zip(finishers, values, strict=True))
        if len(results) > 1 or results[0].lanes:
            return parts
        return pack(parts if libc.memory.byte_order == "little" else parts[::-1], fields[0].bits)

    return finish


def _field(libc: Context, function: LibraryFunction, letter: str, shape: Shape) -> Callable[[Any], Any]:
    if letter not in _INTEGERS:
        return lambda value: value
    bits = shape.bits if function.is_generic else libc.types[letter].bits
    resize = cast_operation("trunc" if shape.bits < bits else "sext", bits, shape.bits)

    def finish(value: Value) -> Value:
        if isinstance(value, int):
            return wrap(value, shape.bits)
        return value if bits == shape.bits else resize(value)

    return finish
