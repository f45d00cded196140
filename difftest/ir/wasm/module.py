"""A module and its items. All are frozen: `dataclasses.replace` makes a changed copy that shares the rest."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple, TypeAlias

from difftest.ir.wasm.instructions import InstrSeq, Label
from difftest.ir.wasm.types import FUNCREF, I32, FuncType, Heap, NumType, RefType, TypeDef, ValType

PAGE_BYTES = 65536


class ExternKind(StrEnum):
    """In the order of the binary format's codes."""

    FUNC = "func"
    TABLE = "table"
    MEMORY = "memory"
    GLOBAL = "global"
    TAG = "tag"


class Import(NamedTuple):
    module: str
    name: str

    def __str__(self) -> str:
        return f"{self.module}.{self.name}"


@dataclass(frozen=True, slots=True, eq=False, weakref_slot=True)
class Function:
    type: int
    locals: tuple[ValType, ...] = ()  # those after the parameters
    body: InstrSeq = ()
    label: Label = field(default_factory=Label)  # a branch to it returns
    imported: Import | None = None


@dataclass(frozen=True, slots=True)
class Table:
    element: RefType = FUNCREF
    minimum: int = 0
    maximum: int | None = None
    address: NumType = I32
    init: InstrSeq | None = None
    imported: Import | None = None


@dataclass(frozen=True, slots=True)
class Memory:
    minimum: int = 0  # in pages
    maximum: int | None = None
    address: NumType = I32
    shared: bool = False
    imported: Import | None = None


@dataclass(frozen=True, slots=True)
class Global:
    type: ValType
    mutable: bool = False
    init: InstrSeq = ()
    shared: bool = False
    imported: Import | None = None


@dataclass(frozen=True, slots=True)
class Tag:
    type: int
    imported: Import | None = None


Item: TypeAlias = Function | Table | Memory | Global | Tag

# The type of a segment that is written as a list of function indices, the only form in Wasm 1.0.
FUNCTION_LIST = RefType(Heap.FUNC, nullable=False)


@dataclass(frozen=True, slots=True)
class Element:
    """Active if it has an offset. Otherwise it is passive, or only declares its functions for `ref.func`."""

    type: RefType
    items: tuple[InstrSeq, ...]
    offset: InstrSeq | None = None
    table: int = 0
    declarative: bool = False

    @property
    def is_function_list(self) -> bool:
        return self.type == FUNCTION_LIST and all(
            len(item) == 1 and item[0].op.name == "ref.func" for item in self.items
        )


@dataclass(frozen=True, slots=True)
class Data:
    """Active if it has an offset, and otherwise passive."""

    content: bytes
    offset: InstrSeq | None = None
    memory: int = 0


class Export(NamedTuple):
    name: str
    kind: ExternKind
    item: int  # an index into `Module.items(kind)`


class Custom(NamedTuple):
    name: str
    content: bytes
    after: int = 11  # the id of the section that it follows: 0 puts it first, and 11 (data) last


@dataclass(frozen=True, slots=True, repr=False)
class Module:
    """Each tuple is a whole index space. Imported items come first in it, and have `imported` set."""

    types: tuple[TypeDef, ...] = ()
    functions: tuple[Function, ...] = ()
    tables: tuple[Table, ...] = ()
    memories: tuple[Memory, ...] = ()
    globals: tuple[Global, ...] = ()
    tags: tuple[Tag, ...] = ()
    exports: tuple[Export, ...] = ()
    start: int | None = None
    elements: tuple[Element, ...] = ()
    datas: tuple[Data, ...] = ()
    customs: tuple[Custom, ...] = ()

    def items(self, kind: ExternKind) -> Sequence[Item]:
        spaces: tuple[Sequence[Item], ...] = (
            self.functions,
            self.tables,
            self.memories,
            self.globals,
            self.tags,
        )
        return spaces[_KIND_ORDER[kind]]

    def imports(self) -> Iterator[tuple[Import, ExternKind, Item]]:
        """In the order in which they are encoded and printed."""
        for kind in ExternKind:
            yield from ((item.imported, kind, item) for item in self.items(kind) if item.imported)

    def exported(self, kind: ExternKind) -> dict[str, int]:
        return {export.name: export.item for export in self.exports if export.kind is kind}

    def func_type(self, type_index: int) -> FuncType:
        """The function type at an index of a valid module."""
        composite = self.types[type_index].composite
        assert isinstance(composite, FuncType)
        return composite

    def type_of_function(self, function_index: int) -> FuncType:
        return self.func_type(self.functions[function_index].type)

    def constant_expressions(self) -> Iterator[InstrSeq]:
        yield from (table.init for table in self.tables if table.init is not None)
        yield from (global_.init for global_ in self.globals if not global_.imported)
        for element in self.elements:
            if element.offset is not None:
                yield element.offset
            yield from element.items
        yield from (data.offset for data in self.datas if data.offset is not None)

    def __reduce__(self) -> tuple[Callable[[bytes], "Module"], tuple[bytes]]:
        """A module goes to another process as its binary, because pickle recurses on a tree."""
        from difftest.ir.wasm.binary import decode, encode

        return decode, (encode(self),)


_KIND_ORDER = {kind: position for position, kind in enumerate(ExternKind)}
