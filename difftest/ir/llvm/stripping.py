"""What a program says beside its instructions and data, and how to take that away."""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Any, NamedTuple

from difftest.ir.llvm import instructions as ins
from difftest.ir.llvm.attributes import NO_ATTRIBUTES, attribute_name, without_attributes
from difftest.ir.llvm.instructions import Instruction
from difftest.ir.llvm.metadata import Node
from difftest.ir.llvm.module import Alias, Argument, Function, GlobalVariable, Module, Symbol

MODULE_FLAGS = "llvm.module.flags"
# Fields that may be emptied, with their empty values.
_OF_MODULES = {"source_filename": "", "assembly": ()}
_OF_SYMBOLS = {"unnamed_addr": False, "section": "", "comdat": None}
_OF_FUNCTIONS = {
    "align": 0,
    "convention": "",
    "gc": "",
    "personality": None,
    "prefix": None,
    "prologue": None,
}
_OF_INSTRUCTIONS = {"convention": "", "tail": "", "scope": ""}


class Decoration(NamedTuple):
    kind: str  # "attribute", "metadata", "bundle", "qualifier", "module flag", or "field" for the rest
    name: str
    owner: Module | Symbol | Argument | Instruction
    remove: Callable[[Any], None]  # takes the owner or a copy of it. What is left may not be valid


def strip(module: Module, *, attributes: Collection[str] = (), metadata: Collection[str] = ()) -> None:
    """Removes the attributes of these names and the metadata of these kinds, wherever they are."""
    unwanted = {"attribute": attributes, "metadata": metadata}
    for decoration in list(decorations(module)):
        if decoration.name in unwanted.get(decoration.kind, ()):
            decoration.remove(decoration.owner)


def decorations(module: Module) -> Iterator[Decoration]:
    yield from _fields(module, _OF_MODULES)
    for name, nodes in module.named_metadata.items():
        if name != MODULE_FLAGS or not nodes:
            yield Decoration("metadata", name, module, partial(_drop_named_metadata, name))
        else:
            for key in dict.fromkeys(map(_flag_key, nodes)):
                yield Decoration("module flag", key, module, partial(_drop_module_flag, key))
    for symbol in module.symbols():
        yield from symbol_decorations(symbol)
    for instruction in module.instructions():
        yield from instruction_decorations(instruction)


def symbol_decorations(symbol: Symbol) -> Iterator[Decoration]:
    """A function's include those of its parameters."""
    yield from _fields(symbol, _OF_SYMBOLS)
    yield from _metadata(symbol)
    for word in sorted(symbol.qualifiers):
        yield Decoration("qualifier", word, symbol, partial(_drop_qualifier, word))
    if isinstance(symbol, GlobalVariable | Alias):
        yield from _fields(symbol, {"thread_local": False})
    if isinstance(symbol, GlobalVariable | Function):
        yield from _function_attributes(symbol, "attributes")
    if isinstance(symbol, Function):
        yield from _fields(symbol, _OF_FUNCTIONS)
        yield from _value_attributes(symbol, "result_attributes")
        for arg in symbol.args:
            yield from _value_attributes(arg, "attributes")


def instruction_decorations(instruction: Instruction) -> Iterator[Decoration]:
    yield from _fields(instruction, _OF_INSTRUCTIONS)
    yield from _metadata(instruction)
    if isinstance(instruction, ins.Call):
        yield from _function_attributes(instruction, "function_attributes")
        yield from _value_attributes(instruction, "attributes")
        for at, said in instruction.arg_attributes.items():
            for name in (it for it in said.names if it != "elementtype"):  # which is part of the call's type
                yield Decoration("attribute", name, instruction, partial(_drop_from_argument, at, name))
        for tag in dict(instruction.bundle_sizes):
            yield Decoration("bundle", tag, instruction, partial(_drop_bundle, tag))


def _fields(owner: Module | Symbol | Instruction, empty: dict[str, Any]) -> Iterator[Decoration]:
    for field, value in empty.items():
        if getattr(owner, field, value) != value:
            yield Decoration("field", field, owner, partial(_set, field, value))


def _metadata(owner: Symbol | Instruction) -> Iterator[Decoration]:
    for kind in owner.metadata.kinds if owner.metadata else ():
        yield Decoration("metadata", kind, owner, partial(_drop_metadata, kind))


def _function_attributes(owner: Symbol | Instruction, field: str) -> Iterator[Decoration]:
    for name in sorted(map(attribute_name, getattr(owner, field))):
        yield Decoration("attribute", name, owner, partial(_drop_function_attribute, field, name))


def _value_attributes(owner: Symbol | Argument | Instruction, field: str) -> Iterator[Decoration]:
    said = getattr(owner, field)
    for name in said.names if said is not NO_ATTRIBUTES else ():
        yield Decoration("attribute", name, owner, partial(_drop_value_attribute, field, name))


def _flag_key(flag: Node) -> str:
    return str(flag.operands[1]) if len(flag.operands) > 1 else ""


def _set(field: str, value: object, owner: object) -> None:
    setattr(owner, field, value)


def _drop_named_metadata(name: str, module: Module) -> None:
    module.named_metadata.pop(name, None)


def _drop_module_flag(key: str, module: Module) -> None:
    if rest := tuple(flag for flag in module.named_metadata.pop(MODULE_FLAGS, ()) if _flag_key(flag) != key):
        module.named_metadata[MODULE_FLAGS] = rest


def _drop_qualifier(word: str, symbol: Symbol) -> None:
    symbol.qualifiers -= {word}


def _drop_metadata(kind: str, owner: Symbol | Instruction) -> None:
    owner.metadata = owner.metadata.without([kind])


def _drop_function_attribute(field: str, name: str, owner: object) -> None:
    setattr(owner, field, without_attributes(getattr(owner, field), [name]))


def _drop_value_attribute(field: str, name: str, owner: object) -> None:
    setattr(owner, field, getattr(owner, field).without([name]))


def _drop_from_argument(position: int, name: str, call: ins.Call) -> None:
    rest = call.arg_attributes.pop(position, NO_ATTRIBUTES).without([name])
    if rest is not NO_ATTRIBUTES:
        call.arg_attributes[position] = rest


def _drop_bundle(tag: str, call: ins.Call) -> None:
    call.set_bundles([bundle for bundle in call.bundles if bundle[0] != tag])
