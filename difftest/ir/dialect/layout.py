"""The target that a module's attributes describe, and the module as it runs there."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from difftest.ir.dialect.attributes import DenseAttr, NumberAttr, StringAttr
from difftest.ir.dialect.core import Module
from difftest.ir.dialect.editing import Copies, clone
from difftest.ir.dialect.types import INDEX, Type
from difftest.ir.dialect.visitor import walk
from difftest.ir.numerics.integers import wrap
from difftest.ir.target import TARGET, Target, target_for
from difftest.model.errors import InvalidError, UnsupportedError

# An entry is `KEY = VALUE` or `#dlti.dl_entry<KEY, VALUE>`.
_ENTRY = re.compile(
    r"""[<,]\s* (index | [if]\d+ | !llvm\.ptr(?:<0>)? | "dlti\.endianness") \s*[=,]\s*
        (?: "(\w+)" | (\d+) | dense<\[? ([\d,\s]+) \]?> )""",
    re.VERBOSE,
)
_ALIAS = re.compile(r"#[\w$-]+(?![\w$.<-])")
_WIDTHS = (1, 8, 16, 32, 64, 128, 256)


def target_of(module: Module) -> Target:
    """`dlti.dl_spec` amends `llvm.data_layout`, or else the triple's. Only it can narrow `index`."""
    attributes = module.operation.attributes
    triple, layout = (
        found.text if isinstance(found := attributes.get(name), StringAttr) else ""
        for name in ("llvm.target_triple", "llvm.data_layout")
    )
    entries = _ENTRY.findall(_without_aliases(str(attributes.get("dlti.dl_spec", "")), module))
    index_bits = next(
        (int(bits) for key, _, bits, _ in entries if key == "index" and bits), TARGET.index_bits
    )
    try:
        if not 0 < index_bits <= TARGET.index_bits:
            raise UnsupportedError("an index of no bits, or of more than 64")
        parts = target_for(triple, layout).data_layout.split("-")
        if any(key == '"dlti.endianness"' for key, *_ in entries):
            parts = [part for part in parts if part not in ("e", "E")]
        target = target_for(triple, "-".join([*parts, *_layout_parts(entries)]), index_bits)
    except ValueError as error:
        raise InvalidError(str(error), module.operation.place) from None
    return TARGET if _traits(target) == _traits(TARGET) else target


def _without_aliases(text: str, module: Module) -> str:
    for _ in range(2):  # the whole, and then its entries
        text = _ALIAS.sub(lambda found: module.aliases.get(found[0], ""), text)
    return text


def _layout_parts(entries: list[tuple[str, str, str, str]]) -> Iterator[str]:
    """As LLVM writes them. A single number stands for all of an entry's."""
    for key, word, _, dense in entries:
        numbers = dense.replace(",", " ").split()
        if word:
            yield "E" if word == "big" else "e"
        elif numbers and key.startswith("!"):
            yield ":".join(["p", *(numbers * 3 if len(numbers) == 1 else numbers)])
        elif numbers and key != "index":
            yield ":".join([key, *numbers])


def _traits(target: Target) -> object:
    """All that the dialect IR's types can tell of it."""
    layouts = [each(bits) for each in (target.scalar_layout, target.vector_layout) for bits in _WIDTHS]
    layouts += [*map(target.float_layout, (16, 32, 64, 128)), target.struct_layout([], packed=False)]
    sizes = [layout[:2] for layout in layouts]
    return target.byte_order, target.index_bits, target.pointer()[:3], sizes


def on_target(module: Module, target: Target, copies: Copies | None = None) -> Module:
    """A copy whose types have the target's sizes. It is only for running: it would not verify."""
    copy = clone(module, copies)
    for operation in walk(copy):
        blocks = [block for region in operation.regions for block in region.blocks]
        for value in (*operation.results, *(each for block in blocks for each in block.arguments)):
            value.type = value.type.on(target)
        operation.properties = {name: _property_on(it, target) for name, it in operation.properties.items()}
    return copy


def _property_on(value: Any, target: Target) -> Any:
    if isinstance(value, Type):
        return value.on(target)
    if isinstance(value, NumberAttr) and value.type is INDEX:
        return NumberAttr(wrap(value.bits, target.index_bits), INDEX.on(target))
    if isinstance(value, DenseAttr) and value.type.element is INDEX:
        return replace(value, elements=tuple(wrap(bits, target.index_bits) for bits in value.elements))
    return value
