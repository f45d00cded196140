"""Collects the parts of a Wasm module, and numbers them at the end."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

from difftest.ir import wasm
from difftest.ir.graphs import Dominators
from difftest.ir.wasm import OPERATORS, ExternKind, FuncType, Instr, NumType, instr
from difftest.lowerings.llvm_to_wasm.backend.graph import Node, Routine, Word, variables
from difftest.lowerings.llvm_to_wasm.backend.reducible import is_reducible, make_reducible
from difftest.lowerings.llvm_to_wasm.backend.schedule import Scheduler
from difftest.lowerings.llvm_to_wasm.backend.structure import structure
from difftest.model.errors import UnsupportedError

# The limits that engines have agreed on.
MOST_PARAMS = 1000
MOST_LOCALS = 50_000

_Part = TypeVar("_Part")


class Assembly:
    def __init__(self) -> None:
        self.exports: dict[str, Routine] = {}
        self.table: list[Routine] | None = None  # its entries from 1 on; entry 0 is null
        self.needs_memory = False  # it is set for code that touches memory
        self.memory_name = ""  # under which it is exported, if it is
        self.datas: list[wasm.Data] = []
        self._start: Routine | None = None
        self._globals: list[wasm.Global] = []
        self._routines: list[Routine] = []
        self._shared: dict[Hashable, Any] = {}
        self._types: dict[FuncType, int] = {}
        self._indices: dict[Routine, int] = {}

    def add_routine(
        self, params: Sequence[NumType], results: Sequence[NumType] = (), imported: wasm.Import | None = None
    ) -> Routine:
        self._routines.append(Routine(variables(params), tuple(results), imported))
        return self._routines[-1]

    def set_start(self, routine: Routine) -> None:
        self._routines.append(routine)
        self._start = routine

    def add_global(self, number: int) -> int:
        """A mutable i64."""
        self._globals.append(wasm.Global(wasm.I64, True, (instr("i64.const", number),)))
        return len(self._globals) - 1

    def once(self, key: Hashable, make: Callable[[], _Part]) -> _Part:
        """A part that is made when it is first needed, so that a module holds only what it uses."""
        if key not in self._shared:
            self._shared[key] = make()
        part: _Part = self._shared[key]
        return part

    def type_index(self, type: FuncType) -> int:
        if max(len(type.params), len(type.results)) > MOST_PARAMS:
            raise UnsupportedError(f"a function with over {MOST_PARAMS} Wasm parameters or results")
        return self._types.setdefault(type, len(self._types))

    def finish(self, memory_bytes: int) -> wasm.Module:
        routines = sorted(self._routines, key=lambda routine: routine.imported is None)
        self._indices = {routine: index for index, routine in enumerate(routines)}
        functions = tuple(map(self._function, routines))
        exports = [wasm.Export(name, ExternKind.FUNC, self._indices[f]) for name, f in self.exports.items()]
        if self.memory_name:
            exports.append(wasm.Export(self.memory_name, ExternKind.MEMORY, 0))
        entries = tuple((instr("ref.func", self._indices[routine]),) for routine in self.table or ())
        has_memory = self.needs_memory or self.memory_name or self.datas
        return wasm.Module(
            types=tuple(map(wasm.TypeDef, self._types)),
            functions=functions,
            tables=() if self.table is None else (wasm.Table(minimum=1 + len(entries)),),
            memories=(wasm.Memory(-(-memory_bytes // wasm.PAGE_BYTES)),) if has_memory else (),
            globals=tuple(self._globals),
            exports=tuple(exports),
            start=None if self._start is None else self._indices[self._start],
            elements=(wasm.Element(wasm.FUNCTION_LIST, entries, (instr("i32.const", 1),)),)
            if entries
            else (),
            datas=tuple(self.datas),
        )

    def _function(self, routine: Routine) -> wasm.Function:
        type = self.type_index(routine.type)
        if routine.imported:
            return wasm.Function(type, imported=routine.imported)
        tree = Dominators(routine.entry, Node.targets)
        nodes = tree.order
        if not is_reducible(tree):
            make_reducible(tree)
            tree = Dominators(routine.entry, Node.targets)
            # A dispatcher hides which definitions come first, so the old order is kept.
            nodes = list(dict.fromkeys([*nodes, *tree.order]))
        scheduler = Scheduler(routine.params, nodes, self._encode)
        body = structure(tree, {node: scheduler.schedule(node) for node in nodes})
        if len(scheduler.locals) > MOST_LOCALS:
            raise UnsupportedError(f"a function with over {MOST_LOCALS} Wasm locals")
        return wasm.Function(type, tuple(scheduler.locals[len(routine.params) :]), body)

    def _encode(self, word: Word) -> Instr:
        immediates = word.immediates
        if immediates and isinstance(immediates[0], Routine):
            immediates = (self._indices[immediates[0]],)
        elif word.operator.startswith("memory.") or (immediates and isinstance(immediates[0], wasm.MemArg)):
            self.needs_memory = True
        return Instr(OPERATORS[word.operator], immediates)
