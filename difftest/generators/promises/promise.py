"""A promise as an edit, so that any subset of them can be made on a copy."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

from difftest.generators.profile import Profile
from difftest.generators.promises.recording import Recording
from difftest.ir import llvm
from difftest.ir.llvm import Argument, Attributes, Function, Instruction, Module, Substitution, Value
from difftest.ir.llvm.attribute_rules import drop_unsuitable
from difftest.ir.llvm.attributes import NO_ATTRIBUTES
from difftest.ir.llvm.intrinsic_symbols import symbol_for
from difftest.ir.llvm.metadata import Node
from difftest.model.choices import Choices

T = TypeVar("T")


class Copy:
    def __init__(self, original: Module) -> None:
        self._twins = Substitution()
        self.module = llvm.clone_module(original, self._twins)
        self._earlier: dict[Instruction, list[Instruction]] = {}

    def of(self, value: Value) -> Any:
        return self._twins.value(value)

    def insert_before(self, original: Instruction, *new: Instruction) -> None:
        self._earlier.setdefault(self.of(original), []).extend(new)

    def call(self, intrinsic: str, *args: Value) -> llvm.Call:
        """Of one that has no result."""
        signature = llvm.FunctionType(llvm.VOID, [arg.type for arg in args])
        callee = self.module.declare(symbol_for(llvm.INTRINSICS[intrinsic], signature), signature)
        return llvm.Call(signature, callee, args)

    def finished(self) -> Module:
        for function in self.module.functions.values():
            for block in function.blocks if self._earlier else ():
                block.instructions = [
                    it for own in block.instructions for it in (*self._earlier.get(own, ()), own)
                ]
            drop_unsuitable(function)  # such as `readonly` beside a `writable` that was there
        return self.module


class Promise(NamedTuple):
    name: str  # as the reference calls it when it is broken
    make: Callable[[Copy], None]


def with_promises(module: Module, promises: Iterable[Promise]) -> Module:
    copy = Copy(module)
    for promise in promises:
        promise.make(copy)
    return copy.finished()


@dataclass(frozen=True)
class Proposer:
    run: Recording
    choices: Choices
    profile: Profile
    density: float  # the share of the possible promises that are made

    def has(self, *features: str) -> bool:
        return self.profile.features.issuperset(features)

    def wants(self, *features: str) -> bool:
        return self.has(*features) and self.choices.chance(self.density)

    def some(self, options: Iterable[T]) -> Iterator[T]:
        return (option for option in options if self.choices.chance(self.density))

    def instructions(self, *classes: type[T]) -> Iterator[T]:
        """Those of the functions that were entered."""
        return (it for each in self.run.entered for it in each.instructions() if isinstance(it, classes))


def attribute(name: str, owner: Argument | Function | llvm.Call, said: Attributes, at: int = -1) -> Promise:
    """Of a parameter, of a result, or of a call's argument at a position."""
    return Promise(name, partial(_add_attribute, name, owner, said, at))


def _add_attribute(name: str, owner: Value, said: Attributes, at: int, copy: Copy) -> None:
    twin, field = copy.of(owner), "ranges" if name == "range" else name

    def merged(old: Attributes) -> Attributes:
        if said.flags:
            return replace(old, flags=old.flags | said.flags)
        return replace(old, **{field: getattr(said, field)})

    if at >= 0:
        twin.arg_attributes[at] = merged(twin.arg_attributes.get(at, NO_ATTRIBUTES))
    elif isinstance(twin, Function):
        twin.result_attributes = merged(twin.result_attributes)
    else:
        twin.attributes = merged(twin.attributes)


def metadata(name: str, owner: Instruction, nodes: dict[str, Node]) -> Promise:
    def attach(copy: Copy) -> None:
        twin = copy.of(owner)
        for kind, node in nodes.items():
            twin.metadata = twin.metadata.attach(kind, node)

    return Promise(name, attach)


def setting(name: str, owner: Value, field: str, change: Callable[[Any], object]) -> Promise:
    def make(copy: Copy) -> None:
        twin = copy.of(owner)
        setattr(twin, field, change(getattr(twin, field)))

    return Promise(name, make)
