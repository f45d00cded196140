"""`printMemrefF32` and its kin, from the library that `mlir-runner` loads."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Any

from difftest.ir.dialect.dialects.vector.printing import spell_number
from difftest.ir.dialect.interpreter.arguments import observed
from difftest.ir.dialect.interpreter.boundary import is_array
from difftest.ir.dialect.interpreter.instance import Instance
from difftest.ir.dialect.interpreter.views import spend, viewing
from difftest.ir.dialect.shaped import Buffer
from difftest.ir.dialect.types import I8, Type, element_of
from difftest.model.errors import UnsupportedError
from difftest.model.values import witness

_PRINTER = re.compile(r"printMemref(?P<shape>Shape)?(?P<element>I8|I16|I32|I64|F16|BF16|F32|F64|Ind)")


def memref_printer(instance: Instance, name: str, types: Sequence[Type]) -> Callable[[Any], list[Any]] | None:
    """In a case it is a host call with the sizes and elements, since a pass may change the layout."""
    found = _PRINTER.fullmatch(name)
    if not found or len(types) != 1 or not is_array(type_ := types[0]):
        return None
    element, open_ = element_of(type_), viewing(type_, instance)
    if element.text != found["element"].lower().replace("ind", "index"):
        raise UnsupportedError("a memref that is printed as one of another type", name)

    def report(value: Any) -> list[Any]:
        numbers = open_(value).sizes if found["shape"] else observed(instance, value, type_)
        return list(instance.call_host(name, numbers, ()))

    def spell(number: Any) -> str:
        return chr(witness(number)) if element is I8 else spell_number(witness(number), element)

    def print_(value: Any) -> list[Any]:
        view = open_(value)
        address = value.base.bits if type(value) is Buffer else 0
        text = f"Unranked Memref base@ = {address:#x} rank = {len(view.sizes)} offset = {view.offset}"
        text += f" sizes = {list(view.sizes)} strides = {list(view.strides)}"
        if not found["shape"]:
            spend(instance, math.prod(view.sizes))
            text += f" data = \n{_rows(list(map(spell, view.elements())), view.sizes)}"
        instance.write(f"{text}\n".encode("latin-1"))
        return []

    return print_ if instance.is_program else report


def _rows(items: list[str], sizes: Sequence[int]) -> str:
    if not items or not sizes:
        return f"[{''.join(items)}]"
    for depth, size in reversed(list(enumerate(sizes, 1))):
        between = ", " + "\n" * (depth < len(sizes)) + " " * depth
        items = [f"[{between.join(items[at : at + size])}]" for at in range(0, len(items), size)]
    return items[0]
