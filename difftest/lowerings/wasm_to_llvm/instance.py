"""The LLVM symbols that stand for a Wasm module's items."""

import re
from collections.abc import Sequence
from functools import cached_property

from difftest.ir import llvm, wasm
from difftest.ir.llvm import I8, I64, PTR, Constant, GlobalVariable, Type, const
from difftest.ir.wasm.types import is_defaultable
from difftest.lowerings.wasm_to_llvm.representation import REFERENCE, signature_of, type_of
from difftest.lowerings.wasm_to_llvm.spans import Span, Store
from difftest.lowerings.wasm_to_llvm.survey import Survey
from difftest.model.errors import UnsupportedError
from difftest.model.limits import MEBIBYTE, RUN_LIMITS
from difftest.model.outcomes import Trap

# The room to grow into. Oracles read all of an exported memory after each call, so that gets less.
SPARE_PAGES = 512
SPARE_EXPORTED_PAGES = 32
SPARE_TABLE_ENTRIES = 1 << 14

_PAGE_BITS = wasm.PAGE_BYTES.bit_length() - 1
_MEMORY_ALIGN = 16
_LONGEST_NAME = 80


def plain_name(name: str) -> str:
    """As much of a Wasm name as every tool takes in a symbol."""
    return re.sub(r"[^A-Za-z0-9_]", "_", name[:_LONGEST_NAME])


class Instance:
    def __init__(self, source: wasm.Module) -> None:
        self.source = source
        self.survey = Survey(source)
        self.module = llvm.Module()
        self.fallible = set(self.survey.recursive)  # the functions that may return with the status set
        self._exported = {(export.kind, export.item): export.name for export in reversed(source.exports)}
        self._constants: dict[int, Constant] = {}
        self.functions = [self._declare_function(index) for index in range(len(source.functions))]
        self.globals = [self._declare_global(index, item) for index, item in enumerate(source.globals)]
        self.memories = [self._declare_memory(index, item) for index, item in enumerate(source.memories)]
        self.tables = [self._declare_table(index, item) for index, item in enumerate(source.tables)]
        self.datas = [self._declare_data(index, item) for index, item in enumerate(source.datas)]
        self.elements = [self._declare_element(index, item) for index, item in enumerate(source.elements)]

    @cached_property
    def function_addresses(self) -> GlobalVariable:
        """Indexed by handle."""
        addresses = [llvm.NULL, *(self.functions[index] for index in self.survey.referenced)]
        return self.module.add_global("functions", _array(PTR, addresses), constant=True, linkage="internal")

    def constant_global(self, index: int) -> Constant | None:
        return self._constants.get(index)

    def static_value(self, expression: wasm.InstrSeq) -> Constant | None:
        """The value of a constant expression that needs no code."""
        if len(expression) != 1:
            return None
        op, args = expression[0].op, expression[0].args
        if op.family is wasm.Family.CONST:
            return llvm.from_bits(type_of(op.results[0]), args[0])
        if op.name in ("ref.null", "ref.func"):
            return const(REFERENCE, self.survey.handles[args[0]] if op.name == "ref.func" else 0)
        return self.constant_global(args[0]) if op.name == "global.get" else None

    def _symbol(self, kind: wasm.ExternKind, index: int) -> tuple[str, str]:
        """A name and a linkage. The prefix keeps an export such as `sqrt` apart from the C library's."""
        export = self._exported.get((kind, index))
        if export is None or kind is wasm.ExternKind.TABLE:
            return f"{kind}.{index}", "internal"
        return self.module.unused_name(f"wasm.{plain_name(export)}"), "external"

    def _declare_function(self, index: int) -> llvm.Function:
        name, linkage = self._symbol(wasm.ExternKind.FUNC, index)
        return self.module.add_function(
            name, signature_of(self.source.type_of_function(index)), linkage=linkage
        )

    def _declare_global(self, index: int, item: wasm.Global) -> GlobalVariable:
        value = _imported_value(item.type) if item.imported else self.static_value(item.init)
        if value and not item.mutable:
            self._constants[index] = value
        name, linkage = self._symbol(wasm.ExternKind.GLOBAL, index)
        return self.module.add_global(name, value or llvm.zero(type_of(item.type)), linkage=linkage)

    def _declare_memory(self, index: int, item: wasm.Memory) -> Store:
        pages = SPARE_EXPORTED_PAGES if (wasm.ExternKind.MEMORY, index) in self._exported else SPARE_PAGES
        spare = pages if self.survey.has("memory.grow", index) else None
        maximum = 1 << item.address.bits - _PAGE_BITS
        return self._declare_store(wasm.ExternKind.MEMORY, index, item, maximum, spare)

    def _declare_table(self, index: int, item: wasm.Table) -> Store:
        if item.imported:
            _imported_value(item.element)
        spare = SPARE_TABLE_ENTRIES if self.survey.has("table.grow", index) else None
        return self._declare_store(wasm.ExternKind.TABLE, index, item, (1 << item.address.bits) - 1, spare)

    def _declare_store(
        self, kind: wasm.ExternKind, index: int, item: wasm.Memory | wasm.Table, most: int, spare: int | None
    ) -> Store:
        element, unit_bits, trap = (
            (I8, _PAGE_BITS, Trap.MEMORY_OUT_OF_BOUNDS)
            if isinstance(item, wasm.Memory)
            else (REFERENCE, 0, Trap.TABLE_OUT_OF_BOUNDS)
        )
        initial = item.minimum << unit_bits
        if initial * element.default_layout.stride > RUN_LIMITS.memory_bytes:
            raise UnsupportedError(f"a {kind} of over {RUN_LIMITS.memory_bytes // MEBIBYTE} MiB")
        maximum = most if item.maximum is None else item.maximum
        capacity = min(maximum, item.minimum + (spare or 0))
        name, linkage = self._symbol(kind, index)
        content = llvm.zero(llvm.ArrayType(element, max(capacity << unit_bits, 1)))
        base = self.module.add_global(name, content, linkage=linkage, align=_MEMORY_ALIGN)
        length = const(I64, initial)
        if spare is not None:
            length = self.module.add_global(f"{name}.size", length, linkage=linkage)
        return Store(
            Span(base, element, length, trap, initial), type_of(item.address), unit_bits, maximum, capacity
        )

    def _declare_data(self, index: int, item: wasm.Data) -> Span:
        content = llvm.byte_string(item.content or b"\0")
        base = self.module.add_global(f"data.{index}", content, constant=True, linkage="internal")
        count = len(item.content) if item.offset is None else 0
        return self._segment(base, I8, count, self.survey.has("data.drop", index), Trap.MEMORY_OUT_OF_BOUNDS)

    def _declare_element(self, index: int, item: wasm.Element) -> Span:
        """Items that need code are null until the instance starts."""
        values = [self.static_value(expression) for expression in item.items]
        content = _array(REFERENCE, [value or const(REFERENCE, 0) for value in values or [None]])
        base = self.module.add_global(f"elem.{index}", content, constant=all(values), linkage="internal")
        count = len(values) if item.offset is None and not item.declarative else 0
        is_dropped = self.survey.has("elem.drop", index)
        return self._segment(base, REFERENCE, count, is_dropped, Trap.TABLE_OUT_OF_BOUNDS)

    def _segment(self, base: GlobalVariable, element: Type, count: int, is_dropped: bool, trap: Trap) -> Span:
        """As code sees it, to which an active segment is already empty."""
        length = const(I64, count)
        if count and is_dropped:
            length = self.module.add_global(f"{base.name}.size", length, linkage="internal")
        return Span(base, element, length, trap)


def _array(element: Type, values: Sequence[Constant]) -> Constant:
    return llvm.AggregateConstant(llvm.ArrayType(element, len(values)), tuple(values))


def _imported_value(type_: wasm.ValType) -> Constant:
    """As for every oracle, an imported global, memory or table is all zeros, at its least size."""
    if not is_defaultable(type_):
        raise UnsupportedError("an import that cannot be null")
    return llvm.zero(type_of(type_))
