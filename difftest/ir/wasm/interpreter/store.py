"""What exists at run time: instances, their items, and the objects that references point to.

A null reference is None, and an i31 is its number. Converting to or from `extern` changes nothing.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from difftest.ir.wasm.instructions import Instr
from difftest.ir.wasm.interpreter.memory import LinearMemory
from difftest.ir.wasm.interpreter.steps import RETURN, Prepared, Slot
from difftest.ir.wasm.meanings.signals import Exhausted, Stop
from difftest.ir.wasm.module import Global, Table
from difftest.ir.wasm.types import FuncType, RefType, StorageType
from difftest.ir.wasm.validation.context import Context
from difftest.ir.wasm.validation.subtyping import TypeRegistry
from difftest.model.limits import Limits
from difftest.model.values import FIRST_HOST_REFERENCE, NULL_REFERENCE, SOME_REFERENCE, Value

SLOT_BYTES = 8
_ITEMS_PER_STEP = 16  # what a bulk operation moves for one unit of fuel


class Store:
    """What the instances of one run share: its limits, its mode, and what it has observed."""

    __slots__ = (
        "allocated",
        "deterministic",
        "fuel",
        "grown",
        "limits",
        "nesting",
        "ran",
        "registry",
        "values",
    )

    def __init__(self, limits: Limits, *, deterministic: bool = False) -> None:
        self.limits = limits
        self.deterministic = deterministic
        self.registry = TypeRegistry()
        self.fuel = limits.fuel
        self.allocated = 0
        self.nesting = 0  # of host functions that wait for a callback's trap
        self.grown: set[LinearMemory | TableInstance] = set()
        self.ran: list[Instr] | None = None  # a list asks for coverage
        self.values: dict[Instr, list[tuple[Value, ...]]] | None = None  # a dict asks for a trace

    def charge(self, items: int) -> None:
        self.fuel -= items // _ITEMS_PER_STEP
        if self.fuel < 0:
            raise Exhausted("fuel")

    def allocate(self, size: int) -> None:
        """Nothing is ever given back: garbage counts too."""
        if self.allocated + size > self.limits.memory_bytes:
            raise Exhausted("memory")
        self.allocated += size


@dataclass(slots=True, eq=False, repr=False)
class FunctionInstance:
    type_id: int
    type: FuncType
    prepare: Callable[[], Prepared]
    prepared: Prepared | None = None

    def ready(self) -> Prepared:
        self.prepared = self.prepare()
        return self.prepared


HostCallable: TypeAlias = Callable[[Sequence[Slot]], Sequence[Slot]]


def host_function(store: Store, type_id: int, type_: FuncType, call: HostCallable) -> FunctionInstance:
    """Its registers are just its arguments, so its one step can return what `call` makes of them."""
    prepared = Prepared([(RETURN, None, None, call, None, None)], [], store.limits.call_depth + 1)
    return FunctionInstance(type_id, type_, lambda: prepared)


@dataclass(slots=True, eq=False, repr=False)
class TableInstance:
    type: Table
    closed_element: StorageType
    items: list[Slot]


@dataclass(slots=True, eq=False, repr=False)
class GlobalInstance:
    type: Global
    closed_type: StorageType
    value: Slot


@dataclass(slots=True, eq=False)
class TagInstance:
    type_id: int


Extern: TypeAlias = FunctionInstance | TableInstance | LinearMemory | GlobalInstance | TagInstance


@dataclass(slots=True, eq=False, repr=False)
class Aggregate:
    """A struct or an array."""

    type_id: int
    items: list[Slot]


@dataclass(frozen=True, slots=True)
class HostReference:
    number: int


@dataclass(slots=True, eq=False, repr=False)
class WasmException:
    tag: TagInstance
    payload: Sequence[Slot]


class Uncaught(Stop):
    """A Wasm exception has left the outermost call."""


@dataclass(slots=True, eq=False, repr=False)
class Instance:
    store: Store
    context: Context
    functions: list[FunctionInstance] = field(default_factory=list)
    tables: list[TableInstance] = field(default_factory=list)
    memories: list[LinearMemory] = field(default_factory=list)
    globals: list[GlobalInstance] = field(default_factory=list)
    tags: list[TagInstance] = field(default_factory=list)
    elements: list[Sequence[Slot]] = field(default_factory=list)
    datas: list[bytes] = field(default_factory=list)
    exports: dict[str, Extern] = field(default_factory=dict)

    def discard(self) -> None:
        """Breaks its cycles, so that it is freed at once, with its memories, and without the collector."""
        for function in self.functions:
            del function.prepare, function.prepared


def default_value(type_: StorageType) -> Slot:
    return None if isinstance(type_, RefType) else 0


def outward(slot: Slot, type_: StorageType | None) -> Value:
    """A value as it crosses a call's boundary."""
    if not isinstance(type_, RefType):
        number: Value = slot
        return number
    if isinstance(slot, HostReference):
        return FIRST_HOST_REFERENCE + slot.number
    return NULL_REFERENCE if slot is None else SOME_REFERENCE
