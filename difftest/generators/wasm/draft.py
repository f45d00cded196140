"""A module under construction. Most of its items are added when some code first asks for them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from difftest.generators.values import ValuePool, boundary_value
from difftest.generators.wasm.catalog import CONSTANTS, STORES
from difftest.generators.wasm.kinds import Topic
from difftest.generators.wasm.swarm import Sink, Swarm
from difftest.generators.wasm.typespace import ANYREF, TypeSpace
from difftest.ir.numerics import lanes
from difftest.ir.numerics.integers import wrap
from difftest.ir.wasm import (
    EXNREF,
    EXTERNREF,
    F32,
    F64,
    FUNCREF,
    FUNCTION_LIST,
    I32,
    I64,
    PAGE_BYTES,
    Data,
    Element,
    Export,
    ExternKind,
    Function,
    FuncType,
    Global,
    Import,
    Instr,
    InstrSeq,
    MemArg,
    Memory,
    Module,
    NumType,
    Operator,
    RefType,
    Table,
    Tag,
    ValType,
    instr,
    shape_of,
)
from difftest.ir.wasm.embedder import HostAct
from difftest.model.choices import Choices
from difftest.model.values import Shape

AREA_BYTES = 64  # code loads and stores in a few small areas, so that its accesses overlap
HEAPS_PER_ROUND = 2  # of calls, that a case may fill; more would pass the limit on memory
_FIRST_SLOT, _SLOT_BYTES = 512, 0xF000  # never loaded, so they may hold open values
_ALIGNED = {row: MemArg(align=row.natural_align) for row in STORES}
_SIGN_OF_EACH_BYTE = lanes.splat(0x80, 8, 8)
_WITH_IMPORTED_GLOBALS = {Topic.GLOBALS, Topic.SEGMENTS, Topic.DISPATCH}
_HOST_TYPES = (I32, I64, F32, F64)


@dataclass(slots=True, eq=False)
class Callee:
    index: int
    type: int
    signature: FuncType
    cost: int = 1  # about how many steps a call takes
    throws: bool = False
    # It makes no call through a table or a reference. Only such functions have references, so all calls end.
    is_leaf: bool = True


@dataclass(slots=True)
class MemoryPlan:
    index: int
    address: NumType
    size: int
    shared: bool
    filled: set[int] = field(default_factory=set)  # the areas that have data
    is_exported: bool = False

    @property
    def last_area(self) -> int:
        return self.size - AREA_BYTES


@dataclass(frozen=True, slots=True)
class TablePlan:
    index: int
    address: NumType
    element: RefType
    size: int
    callable_slots: int = 0  # this many entries always hold functions of the usual signature


@dataclass(frozen=True, slots=True)
class GlobalPlan:
    index: int
    type: ValType
    mutable: bool
    is_exported: bool = False


@dataclass(slots=True, eq=False)
class Cell:
    """A place that any function can reach: a global, a word of memory, a table's slot or a field."""

    type: ValType
    place: InstrSeq  # the operands that say where it is
    load: Instr
    store: Instr
    first: int | None = None  # its value at the start, if that is a number
    only: int | None = None  # the one number that is ever written to it, if there is such
    # How often each access goes through a function, and the functions that have been written for it.
    indirect_reads: float = 0
    indirect_writes: float = 0
    getter: int | None = None
    setter: int | None = None


@dataclass(slots=True, eq=False)
class Dispatch:
    """A table of functions that at most one operator changes."""

    index: int
    address: NumType
    element: RefType
    slots: list[Callee | None]  # at the start
    writer: str


class Draft:
    def __init__(self, choices: Choices, swarm: Swarm) -> None:
        self.choices = choices
        self.swarm = swarm
        self.types = TypeSpace(choices, swarm)
        self.pool = ValuePool(choices)
        self.functions: list[Function] = []
        self.tables: list[Table] = []
        self.memories: list[Memory] = []
        self.globals: list[Global] = []
        self.tags: list[Tag] = []
        self.elements: list[Element] = []
        self.datas: list[Data] = []
        self.exports: list[Export] = []
        self.start: int | None = None

        self.callees: list[Callee] = []  # the finished functions that any code may call
        self.referable: list[Callee] = []
        self.printers: dict[NumType, int] = {}
        self.helpers: dict[str, int] = {}  # functions that a module has at most one of
        self.memory_plans: list[MemoryPlan] = []
        self.table_plans: list[TablePlan] = []
        self.state: list[GlobalPlan] = []  # the globals that any code may read
        self.checksum: int | None = None
        self.payloads: list[tuple[ValType, ...]] = []  # of each tag
        self.allocated: set[int] = set()  # the types that have objects
        self.cells: list[Cell] = []
        self.dispatches: list[Dispatch] = []
        self.once: list[tuple[int, int]] = []  # each such function, and its flag
        self.acts: dict[HostAct, Callee] = {}
        self.pause: int | None = None  # a host function, in which an embedder may collect
        self.free_literals: set[Instr] = set()
        self.twins: dict[int, int] = {}  # by function
        self.usual_arguments: dict[tuple[int, int], int] = {}  # by function and position
        self.field_values: dict[tuple[int, int], list[int]] = {}  # by type and position
        self.constant_objects: dict[int, list[int]] = {}  # by type: the globals that hold all its objects
        self.parcel: int | None = None  # the tag of every exception that an exnref variable may hold
        self.heaps_to_fill = HEAPS_PER_ROUND
        self._declared: set[int] = set()
        self._slot_bytes_used = 0
        self._hidden: dict[tuple[NumType, int], int] = {}
        self._imported_zeros: dict[NumType, int] = {}
        if swarm.has_host:
            self._add_imports()
        if swarm.has_host and swarm.topics.keys() & _WITH_IMPORTED_GLOBALS and choices.chance(0.3):
            self._import_globals()
        if self.types.holds_exceptions:
            self.parcel = self.add_tag((I32, ANYREF) if self.types.structs else (I32,))

    def _add_imports(self) -> None:
        choices, swarm = self.choices, self.swarm
        if Sink.HOST in swarm.sinks:
            for type_ in _HOST_TYPES:
                if type_ in swarm.types:
                    self.printers[type_] = self._import(
                        "spectest", f"print_{type_}", FuncType((type_,))
                    ).index
        for _ in range(choices.pick((0, 0, 0, 0, 1, 1, 2)) if Topic.CALLS in swarm.topics else 0):
            again = self.callees[-1].signature if self.callees and choices.chance(0.7) else None
            self.callees.append(self._import("host", "exchange", again or self._host_signature()))
        if Topic.LIVENESS in swarm.topics:
            self.pause = self._import("host", "pause", FuncType()).index
        if Topic.HOSTS in swarm.topics:
            results = (
                self._host_signature().results
            )  # the same for all, so that one function can tail-call any
            for act in choices.sample(HostAct, choices.between(1, 3)):
                self.acts[act] = self._import(*act.imported, FuncType(self._host_signature().params, results))
        for index, signature in self.types.signatures.items():
            is_scalar = set(signature.params + signature.results).issubset(_HOST_TYPES)
            if is_scalar and choices.chance(0.25) and self.types.index_of(signature) == index:
                self.referable.append(self._import("host", f"callback{index}", signature))

    def _host_signature(self) -> FuncType:
        choices, swarm = self.choices, self.swarm
        types: list[ValType] = [*_HOST_TYPES, *swarm.types]
        types += [it for it in (FUNCREF, EXTERNREF) if it in self.types.references]
        count = choices.pick((1, 0, 2, 3, 12, 40 if Topic.EXTREMES in swarm.topics else 0))
        params = tuple(choices.pick(types) for _ in range(count))
        count = choices.pick((1, 0, 1, 3, 1, 10) if "multi_value" in swarm.features else (1, 0, 1))
        return FuncType(params, tuple(choices.pick(_HOST_TYPES) for _ in range(count)))

    def _import_globals(self) -> None:
        """Every oracle sets them to zero."""
        for index in range(self.choices.between(1, 3)):
            type_ = self.choices.pick((I32, *self.swarm.types))
            mutable = self.swarm.shares_globals and self.choices.chance(0.6)
            self.globals.append(Global(type_, mutable, imported=Import("host", f"global{index}")))
            self.state.append(GlobalPlan(index, type_, mutable, mutable))
            if mutable:
                self.export(ExternKind.GLOBAL, index)
            else:
                self._imported_zeros[type_] = index

    def maybe_import(self, kind: ExternKind, index: int) -> Import | None:
        """Engines reach an imported item by another path. Only the first item may be one."""
        is_imported = index == 0 and self.swarm.has_host and self.choices.chance(0.12)
        return Import("host", kind.value) if is_imported else None

    def _import(self, module: str, name: str, signature: FuncType) -> Callee:
        type_ = self.types.index_of(signature)
        self.functions.append(Function(type_, imported=Import(module, name)))
        return Callee(len(self.functions) - 1, type_, signature, cost=10)

    def reserve_function(self) -> int:
        self.functions.append(Function(0))
        return len(self.functions) - 1

    def export(self, kind: ExternKind, index: int) -> str:
        name = f"{kind if kind is ExternKind.TAG else kind[0]}{index}"
        self.exports.append(Export(name, kind, index))
        return name

    def declare(self, callee: Callee) -> int:
        """Allows `ref.func` in code."""
        self._declared.add(callee.index)
        return callee.index

    def add_global(
        self, type_: ValType, init: InstrSeq, *, mutable: bool = True, exported: bool = False
    ) -> int:
        self.globals.append(Global(type_, mutable, init))
        if exported:
            self.export(ExternKind.GLOBAL, len(self.globals) - 1)
        return len(self.globals) - 1

    def add_tag(self, payload: tuple[ValType, ...]) -> int:
        index = len(self.tags)
        payload = tuple(it for it in payload if self.swarm.throws_exnref or it != EXNREF)
        self.payloads.append(payload)
        imported = self.maybe_import(ExternKind.TAG, index) if self.swarm.imports_tags else None
        self.tags.append(Tag(self.types.index_of(FuncType(payload)), imported))
        if self.choices.chance(0.1):
            self.export(ExternKind.TAG, index)
        return index

    def add_table(self, table: Table) -> int:
        """It may be imported or exported, so that an optimiser does not see all that happens to it."""
        index = len(self.tables)
        is_plain = table.element == FUNCREF and not table.init
        self.tables.append(
            replace(table, imported=self.maybe_import(ExternKind.TABLE, index) if is_plain else None)
        )
        if self.choices.chance(0.1):
            self.export(ExternKind.TABLE, index)
        return index

    def hidden(self, type_: NumType, number: int) -> int:
        """A global that always has this value, though it is mutable."""
        if (type_, number) not in self._hidden:
            self._hidden[type_, number] = self.add_global(type_, self.number(type_, number))
        return self._hidden[type_, number]

    def number(self, type_: NumType, number: int) -> InstrSeq:
        """A constant expression with this value."""
        choices, name = self.choices, f"{type_}.const"
        if not number and type_ in self._imported_zeros and choices.chance(0.5):
            return (instr("global.get", self._imported_zeros[type_]),)
        if type_ not in (I32, I64) or "extended_const" not in self.swarm.features or not choices.chance(0.5):
            return (instr(name, wrap(number, type_.bits)),)
        if type_ in self._imported_zeros and choices.chance(0.5):
            zero = instr("global.get", self._imported_zeros[type_])
            return (instr(name, wrap(number, type_.bits)), zero, instr(f"{type_}.add"))
        other = boundary_value(choices, shape_of(type_))
        operator = choices.pick(("add", "sub", "mul"))
        if operator == "mul":
            other |= 1
            first = number * pow(other, -1, 1 << type_.bits)
        else:
            first = number - other if operator == "add" else number + other
        return (*self.number(type_, first), instr(name, other), instr(f"{type_}.{operator}"))

    def address_type(self) -> NumType:
        return I64 if "memory64" in self.swarm.features and self.choices.chance(0.75) else I32

    def memory(self) -> MemoryPlan:
        choices, features, plans = self.choices, self.swarm.features, self.memory_plans
        if plans and not ("multi_memory" in features and len(plans) < 3 and choices.chance(0.3)):
            return choices.pick(plans)
        pages = choices.pick((1, 1, 1, 2, 2, 3))
        shared = "threads" in features and choices.chance(0.4)
        maximum = pages + choices.below(3) if shared or choices.chance(0.6) else None
        plans.append(MemoryPlan(len(self.memories), self.address_type(), pages * PAGE_BYTES, shared))
        imported = None if shared else self.maybe_import(ExternKind.MEMORY, plans[-1].index)
        self.memories.append(Memory(pages, maximum, plans[-1].address, shared, imported))
        if not (self.swarm.keeps_private and self.swarm.is_theme and choices.chance(0.25)):
            self.expose(plans[-1])
        return plans[-1]

    def expose(self, memory: MemoryPlan) -> None:
        if not memory.is_exported:
            memory.is_exported = True
            self.export(ExternKind.MEMORY, memory.index)

    def area(self, memory: MemoryPlan, start: int | None = None) -> int:
        """The start of an area that holds data: the first, the last, or one at a border between pages."""
        if start is None:
            border = PAGE_BYTES - self.choices.pick((0, AREA_BYTES // 2)) if memory.size > PAGE_BYTES else 0
            last = (
                memory.last_area if Topic.LAST_BYTES in self.swarm.topics else memory.last_area - AREA_BYTES
            )
            start = self.choices.pick((0, last, last, border))
        if start not in memory.filled:
            memory.filled.add(start)
            self.datas.append(
                Data(self.data_bytes(AREA_BYTES), self.number(memory.address, start), memory.index)
            )
        return start

    def data_bytes(self, count: int) -> bytes:
        """Boundary values of the case's types, among random bytes and perhaps runs of zeros."""
        choices, content = self.choices, b""
        while len(content) < count:
            if Topic.SEGMENTS in self.swarm.topics and choices.chance(0.3):  # an optimiser leaves zeros out
                content += bytes(choices.pick((3, 9, 12, 24, 40)))
            view = choices.pick(self.swarm.views)
            lane = Shape(view.kind, view.lane_bits)
            if choices.chance(0.4):
                word = lanes.join((boundary_value(choices, lane) for _ in range(64 // lane.bits)), lane.bits)
            else:
                word = choices.bits(64) | choices.pick((0, _SIGN_OF_EACH_BYTE))
            content += word.to_bytes(8, "little")
        return content[:count]

    def passive_data(self, count: int) -> int:
        self.datas.append(Data(self.data_bytes(count)))
        return len(self.datas) - 1

    def add_element(self, element: Element) -> int:
        self.elements.append(element)
        return len(self.elements) - 1

    def slot(self, store: Operator, *lane: int) -> tuple[Instr, Instr]:
        """What goes before and after a value, to store it where nothing else is."""
        size, memory = store.params[1].bits // 8, self.memory_plans[0] if self.memory_plans else self.memory()
        self.expose(memory)
        start = self._slot_bytes_used + -self._slot_bytes_used % size
        self._slot_bytes_used = start + size
        address = Instr(CONSTANTS[memory.address], (_FIRST_SLOT + start % _SLOT_BYTES,))
        return address, Instr(store, (_ALIGNED[store], *lane))

    def finish(self) -> Module:
        declared = [Element(FUNCTION_LIST, function_list(sorted(self._declared)), declarative=True)]
        return Module(
            types=tuple(self.types.definitions),
            functions=tuple(self.functions),
            tables=tuple(self.tables),
            memories=tuple(self.memories),
            globals=tuple(self.globals),
            tags=tuple(self.tags),
            exports=tuple(self.exports),
            start=self.start,
            elements=tuple(self.elements + declared if self._declared else self.elements),
            datas=tuple(self.datas),
        )


def function_list(indices: Sequence[int]) -> tuple[InstrSeq, ...]:
    return tuple((instr("ref.func", index),) for index in indices)
