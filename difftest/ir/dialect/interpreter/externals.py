"""Calls of functions that the module only declares: host functions and the C library."""

from collections.abc import Iterator, Sequence
from typing import Any

from difftest.ir.dialect.core import Operation
from difftest.ir.dialect.features import HOST_PREFIX
from difftest.ir.dialect.interpreter.boundary import from_bits, shapes_of, to_bits
from difftest.ir.dialect.types import F32, F64, I32, I64, INDEX, POINTER, Type
from difftest.ir.libc import FUNCTIONS, Libc
from difftest.model.errors import UnsupportedError
from difftest.model.hosts import host_value
from difftest.model.state import HostCall
from difftest.model.values import Shape

_LETTERS = {I32: "i", I64: "l", INDEX: "l", POINTER: "p", F32: "f", F64: "d"}


def _letters(types: Sequence[Type]) -> str:
    return "".join(_LETTERS.get(type_, "?") for type_ in types)


class Externals:
    def __init__(self, libc: Libc) -> None:
        self.libc = libc
        self.host_calls: list[HostCall] = []
        self._values_handed = 0

    def call(self, function: Operation, args: Sequence[Any], types: Sequence[Type]) -> list[Any]:
        name, signature = function["sym_name"], function["function_type"]
        if name.startswith(HOST_PREFIX):
            return self._call_host(name, args, types, signature.results)
        if name not in FUNCTIONS:
            raise UnsupportedError("an external function", name)
        model, fixed = FUNCTIONS[name], len(FUNCTIONS[name].params)
        letters, result = _letters(types), _letters(signature.results) or "v"
        if (letters[:fixed] if model.variadic else letters) != model.params or result not in (
            "v",
            model.result,
        ):
            raise UnsupportedError("a libc function declared with another type", name)
        value = self.libc.call(name, args[:fixed], list(zip(letters[fixed:], args[fixed:], strict=True)))
        return [value] if signature.results else []

    def _call_host(
        self, name: str, args: Sequence[Any], types: Sequence[Type], results: Sequence[Type]
    ) -> list[Any]:
        shapes = shapes_of(results)
        if shapes is None or shapes_of(types) is None:
            raise UnsupportedError("a host function of such a type", name)
        self.host_calls.append(HostCall(name, to_bits(args, types)))
        handed = self._hand_out(shapes)
        return [from_bits(handed, type_) for type_ in results]

    def _hand_out(self, shapes: Sequence[Shape]) -> Iterator[int]:
        first, self._values_handed = self._values_handed, self._values_handed + len(shapes)
        return (host_value(first + index, shape.bits) for index, shape in enumerate(shapes))
