"""Prints a module as flat text, one instruction a line."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from difftest.ir.wasm.binary.codes import Section
from difftest.ir.wasm.flat import DELEGATE, HAS_LABELS, map_labels
from difftest.ir.wasm.instructions import Arm, Block, Catch, End, Instr, InstrSeq, Label, MemArg, walk
from difftest.ir.wasm.module import (
    Custom,
    Data,
    Element,
    ExternKind,
    Function,
    Global,
    Item,
    Memory,
    Module,
    Table,
    Tag,
)
from difftest.ir.wasm.operators import Family, Imm, Operator
from difftest.ir.wasm.text.literals import format_number, format_string
from difftest.ir.wasm.types import (
    I64,
    Field,
    FuncType,
    HeapType,
    RefType,
    StorageType,
    StructType,
    TypeDef,
    rec_groups,
)

_DEEPEST_INDENT = 24  # levels; deeper code is indented no further, so the text stays linear in size
_PREFIXES = {
    Imm.FUNCTION: "$f",
    Imm.GLOBAL: "$g",
    Imm.TABLE: "$table",
    Imm.MEMORY: "$m",
    Imm.TAG: "$tag",
    Imm.DATA: "$d",
    Imm.ELEMENT: "$e",
}
_ITEM_IDS = dict(zip(ExternKind, (Imm.FUNCTION, Imm.TABLE, Imm.MEMORY, Imm.GLOBAL, Imm.TAG), strict=True))
_SECTION_NAMES = {Section.FUNCTION: "func", Section.ELEMENT: "elem", Section.DATA_COUNT: "elem"}


def format_module(module: Module) -> str:
    """Leaves out the type definitions if reading the text back gives the same ones."""
    plain = {each.composite for each in module.types if each == TypeDef(each.composite)}
    if len(plain) == len(module.types) and all(isinstance(each, FuncType) for each in plain):
        printer = _Printer(module, declare_types=False)
        text = printer.text()
        if not printer.named_a_type and plain <= printer.implied_types:
            return text
    return _Printer(module, declare_types=True).text()


def _words(*words: object) -> str:
    return " ".join(str(word) for word in words if word)


def _list(*words: object) -> str:
    return f"({_words(*words)})"


class _Printer:
    def __init__(self, module: Module, declare_types: bool) -> None:
        self.module = module
        self.declare_types = declare_types
        self.named_a_type = False
        self.implied_types: set[FuncType] = set()
        self.labels: dict[Label, str] = {}
        self.exports: dict[tuple[ExternKind, int], list[str]] = {}
        for name, kind, index in module.exports:
            self.exports.setdefault((kind, index), []).append(_list("export", format_string(name)))
        self.immediates: dict[Imm, Callable[[Any], str]] = {
            Imm.TYPE: self.heap,
            Imm.HEAP_TYPE: self.heap,
            Imm.REF_TYPE: self.type,
            Imm.BLOCK_TYPE: self.block_type,
            Imm.VALUE_TYPES: lambda types: _list("result", *map(self.type, types)),
            Imm.LABELS: lambda labels: _words(*labels),
            Imm.LANES: lambda indices: " ".join(map(str, indices)),
            Imm.CATCHES: lambda catches: _words(*map(self.catch, catches)),
            Imm.ORDERING: ("seqcst", "acqrel").__getitem__,
        }

    def text(self) -> str:
        return "\n  ".join(["(module", *self.fields()]) + ")\n"

    def fields(self) -> Iterator[str]:
        module = self.module
        if self.declare_types:
            yield from map(self.rec_group, rec_groups(module.types))
        kinds = ExternKind.MEMORY, ExternKind.TABLE, ExternKind.TAG, ExternKind.GLOBAL, ExternKind.FUNC
        items = [(kind, index, item) for kind in kinds for index, item in enumerate(module.items(kind))]
        # Imports are supplied by position, so they go in the binary's order.
        imports = [entry for kind in ExternKind for entry in items if entry[0] is kind and entry[2].imported]
        yield from (self.item(*entry) for entry in [*imports, *(it for it in items if not it[2].imported)])
        if module.start is not None:
            yield _list("start", self.id(Imm.FUNCTION, module.start))
        yield from map(self.element, range(len(module.elements)), module.elements)
        yield from map(self.data, range(len(module.datas)), module.datas)
        # The names would clash with those that a reader makes from our identifiers.
        yield from (self.custom(custom) for custom in module.customs if custom.name != "name")

    def id(self, kind: Imm, index: int) -> str:
        return f"{_PREFIXES[kind]}{index}"

    def heap(self, heap: HeapType) -> str:
        if not isinstance(heap, int):
            return heap
        self.named_a_type = True
        return f"$t{heap}"

    def type(self, type_: StorageType) -> str:
        if isinstance(type_, RefType) and isinstance(type_.heap, int):
            return _list("ref", type_.nullable and "null", self.heap(type_.heap))
        return str(type_)

    def types(self, keyword: str, types: Sequence[StorageType]) -> str:
        return _list(keyword, *map(self.type, types)) if types else ""

    def signature(self, type_: FuncType) -> str:
        return _words(self.types("param", type_.params), self.types("result", type_.results))

    def block_type(self, type_: FuncType) -> str:
        if type_.params or len(type_.results) > 1:
            self.implied_types.add(type_)
        return self.signature(type_)

    def type_use(self, index: int) -> str:
        type_ = self.module.types[index].composite if index < len(self.module.types) else None
        if not isinstance(type_, FuncType):
            return _list("type", str(index))
        self.implied_types.add(type_)
        return _words(self.declare_types and _list("type", self.heap(index)), self.signature(type_))

    def field(self, field: Field) -> str:
        return _list("mut", self.type(field.type)) if field.mutable else self.type(field.type)

    def rec_group(self, group: range) -> str:
        if len(group) == 1:
            return self.type_definition(group[0])
        return "\n    ".join(["(rec", *map(self.type_definition, group)]) + ")"

    def type_definition(self, index: int) -> str:
        definition = self.module.types[index]
        composite = definition.composite
        if isinstance(composite, FuncType):
            text = _list("func", self.signature(composite))
        elif isinstance(composite, StructType):
            text = _list("struct", composite.fields and _list("field", *map(self.field, composite.fields)))
        else:
            text = _list("array", self.field(composite.element))
        supertype = definition.supertype is not None and self.heap(definition.supertype)
        if supertype or not definition.final:
            text = _list("sub", definition.final and "final", supertype, text)
        return _list("type", self.heap(index), text)

    def item(self, kind: ExternKind, index: int, item: Item) -> str:
        origin = item.imported and _list("import", *map(format_string, item.imported))
        head = _words(kind, self.id(_ITEM_IDS[kind], index), *self.exports.get((kind, index), ()), origin)
        if isinstance(item, Function):
            return "\n    ".join([f"({_words(head, self.type_use(item.type))}", *self.body(item)]) + ")"
        if isinstance(item, Tag):
            return _list(head, self.type_use(item.type))
        if isinstance(item, Global):
            type_ = self.field(Field(item.type, item.mutable))
            if item.shared:
                type_ = _list("shared", item.mutable and "mut", self.type(item.type))
            return _list(head, type_, self.constant(item.init))
        limits = _words(item.address is I64 and "i64", str(item.minimum), _optional(item.maximum))
        if isinstance(item, Memory):
            return _list(head, limits, item.shared and "shared")
        return _list(head, limits, self.type(item.element), self.constant(item.init or ()))

    def constant(self, code: InstrSeq, keyword: str = "") -> str:
        text = " ".join(f"({self.instruction(node)})" for node in code)
        return _list(keyword, text) if keyword and len(code) != 1 else text

    def element(self, index: int, element: Element) -> str:
        mode = "declare" if element.declarative else ""
        if element.offset is not None:
            table = element.table and _list("table", self.id(Imm.TABLE, element.table))
            mode = _words(table, self.constant(element.offset, "offset"))
        if element.is_function_list:
            items = ["func", *(self.id(Imm.FUNCTION, item[0].args[0]) for item in element.items)]
        else:
            items = [self.type(element.type), *(self.constant(item, "item") for item in element.items)]
        return _list("elem", self.id(Imm.ELEMENT, index), mode, *items)

    def data(self, index: int, data: Data) -> str:
        memory = data.memory and _list("memory", self.id(Imm.MEMORY, data.memory))
        mode = data.offset is not None and _words(memory, self.constant(data.offset, "offset"))
        return _list("data", self.id(Imm.DATA, index), mode, format_string(data.content))

    def custom(self, custom: Custom) -> str:
        section = Section(custom.after)
        place = (
            f"(after {_SECTION_NAMES.get(section, section.name.lower())})" if section else "(before first)"
        )
        return _list("@custom", format_string(custom.name), place, format_string(custom.content))

    def body(self, function: Function) -> Iterator[str]:
        if function.locals:
            yield self.types("local", function.locals)
        nodes = list(walk(function.body))
        targets: set[Label] = set()
        for node in nodes:
            if node.op in HAS_LABELS:
                map_labels(node.op, node.args, targets.add)
        self.labels, depth = {}, 0
        for node in nodes:
            closes = isinstance(node, End) or node.op is DELEGATE
            depth -= closes
            self.labels[function.label] = str(depth)  # the text has no name for it
            if isinstance(node, Block) and node.label in targets:
                self.labels[node.label] = f"$l{len(self.labels)}"
            level = depth - (isinstance(node, Arm) and not closes)
            yield "  " * min(level, _DEEPEST_INDENT) + self.instruction(node)
            depth += isinstance(node, Block)

    def instruction(self, node: Instr) -> str:
        op, args = node.op, node.args
        if not args:
            return op.mnemonic
        if op.family is Family.CONST:
            return f"{op.mnemonic} {format_number(args[0], op.results[0])}"
        if op in HAS_LABELS:
            args = map_labels(op, args, lambda label: self.labels.get(label, "$unknown"))
        label = isinstance(node, Block) and self.labels.get(node.label)
        return _words(op.mnemonic, label, *self.operands(op, args))

    def operands(self, op: Operator, args: Sequence[Any]) -> list[str]:
        if op.access:
            return [self.memarg(op, args[0]), *map(str, args[1:])]
        if op.mnemonic in ("ref.test", "ref.cast"):
            return [self.type(RefType(args[0], op.name.endswith("nullable")))]
        if op.immediates == (Imm.TYPE, Imm.TABLE):
            return [self.sole_or_id(Imm.TABLE, args[1]), self.type_use(args[0])]
        if op.immediates == (Imm.TABLE,):  # older readers, such as wabt's, need the table's name here
            return [self.id(Imm.TABLE, args[0])]
        words = list(map(self.immediate, op.immediates, args))
        return words[::-1] if op.name in ("memory.init", "table.init") else words

    def immediate(self, kind: Imm, arg: Any) -> str:
        return self.sole_or_id(kind, arg) if kind in _PREFIXES else self.immediates.get(kind, str)(arg)

    def sole_or_id(self, kind: Imm, index: int) -> str:
        """Nothing for the module's only memory or table."""
        spaces: dict[Imm, Sequence[Memory | Table]] = {
            Imm.MEMORY: self.module.memories,
            Imm.TABLE: self.module.tables,
        }
        return "" if index == 0 and len(spaces.get(kind, ())) == 1 else self.id(kind, index)

    def memarg(self, op: Operator, memarg: MemArg) -> str:
        offset = f"offset={memarg.offset:#x}" if memarg.offset > 0xFFFF else f"offset={memarg.offset}"
        align = memarg.align != op.natural_align and f"align={1 << memarg.align}"
        return _words(self.sole_or_id(Imm.MEMORY, memarg.memory), memarg.offset and offset, align)

    def catch(self, catch: Catch) -> str:
        keyword = ("catch_all" if catch.tag is None else "catch") + "_ref" * catch.with_ref
        return _list(keyword, catch.tag is not None and self.id(Imm.TAG, catch.tag), catch.label)


def _optional(number: int | None) -> str:
    return "" if number is None else str(number)
