"""A Module to bytes, with every number in its shortest form."""

import functools
import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from difftest.ir.numerics.integers import signed
from difftest.ir.wasm.binary import codes
from difftest.ir.wasm.binary.codes import LimitFlag, Section, SegmentFlag
from difftest.ir.wasm.flat import flatten
from difftest.ir.wasm.instructions import Catch, Immediates, InstrSeq, Label, MemArg
from difftest.ir.wasm.module import (
    Data,
    Element,
    Export,
    ExternKind,
    Function,
    Global,
    Import,
    Item,
    Memory,
    Module,
    Table,
    Tag,
)
from difftest.ir.wasm.operators import OPERATORS, Imm, Operator
from difftest.ir.wasm.types import (
    FUNCREF,
    I64,
    Field,
    FuncType,
    Heap,
    HeapType,
    PackedType,
    RefType,
    StorageType,
    StructType,
    TypeDef,
    rec_groups,
)

_BYTES = [bytes([value]) for value in range(256)]
_KIND_CODES = {kind: _BYTES[code] for code, kind in enumerate(ExternKind)}


def encode(module: Module) -> bytes:
    return _Encoder(module).encode()


def encode_unsigned(number: int) -> bytes:
    if number < 0x80:
        return _BYTES[number]
    out = bytearray()
    while number >= 0x80:
        out.append(number & 0x7F | 0x80)
        number >>= 7
    out.append(number)
    return bytes(out)


def _signed(number: int) -> bytes:
    out = bytearray()
    while not -0x40 <= number < 0x40:
        out.append(number & 0x7F | 0x80)
        number >>= 7
    out.append(number & 0x7F)
    return bytes(out)


def _sized(content: bytes) -> bytes:
    return encode_unsigned(len(content)) + content


def _name(text: str) -> bytes:
    return _sized(text.encode())


def _vector(items: Iterable[bytes]) -> bytes:
    parts = list(items)
    return encode_unsigned(len(parts)) + b"".join(parts)


def _heap_type(heap: HeapType) -> bytes:
    return _BYTES[codes.HEAP_CODES[heap]] if isinstance(heap, Heap) else _signed(heap)


def _type(type_: StorageType) -> bytes:
    if isinstance(type_, PackedType):
        return _BYTES[codes.PACKED_TYPE_CODES[type_]]
    if not isinstance(type_, RefType):
        return _BYTES[codes.NUM_TYPE_CODES[type_]]
    if type_.nullable and isinstance(type_.heap, Heap):
        return _heap_type(type_.heap)
    return _BYTES[codes.REF_NULL if type_.nullable else codes.REF] + _heap_type(type_.heap)


def _field(field: Field) -> bytes:
    return _type(field.type) + _BYTES[field.mutable]


def _type_definition(definition: TypeDef) -> bytes:
    head, composite = b"", definition.composite
    if definition.supertype is not None or not definition.final:
        supertypes = [] if definition.supertype is None else [encode_unsigned(definition.supertype)]
        head = _BYTES[codes.SUB_FINAL if definition.final else codes.SUB] + _vector(supertypes)
    if isinstance(composite, FuncType):
        signature = _vector(map(_type, composite.params)) + _vector(map(_type, composite.results))
        return head + _BYTES[codes.FUNC] + signature
    if isinstance(composite, StructType):
        return head + _BYTES[codes.STRUCT] + _vector(map(_field, composite.fields))
    return head + _BYTES[codes.ARRAY] + _field(composite.element)


def _rec_group(group: Sequence[TypeDef]) -> bytes:
    if len(group) == 1:
        return _type_definition(group[0])
    return _BYTES[codes.REC] + _vector(map(_type_definition, group))


def _limits(item: Table | Memory, shared: bool = False) -> bytes:
    flags = LimitFlag.SHARED * shared | LimitFlag.ADDRESS_64 * (item.address is I64)
    if item.maximum is None:
        return _BYTES[flags] + encode_unsigned(item.minimum)
    return (
        _BYTES[flags | LimitFlag.HAS_MAXIMUM] + encode_unsigned(item.minimum) + encode_unsigned(item.maximum)
    )


def _item_type(item: Item) -> bytes:
    if isinstance(item, Table):
        return _type(item.element) + _limits(item)
    if isinstance(item, Memory):
        return _limits(item, item.shared)
    if isinstance(item, Global):
        return _type(item.type) + _BYTES[item.mutable | item.shared << 1]
    return b"\0" * isinstance(item, Tag) + encode_unsigned(item.type)


def _import(name: Import, kind: ExternKind, item: Item) -> bytes:
    return _name(name.module) + _name(name.name) + _KIND_CODES[kind] + _item_type(item)


def _export(export: Export) -> bytes:
    return _name(export.name) + _KIND_CODES[export.kind] + encode_unsigned(export.item)


def _memarg(memarg: MemArg) -> bytes:
    if memarg.memory:
        flags = encode_unsigned(memarg.align | codes.MEMARG_HAS_MEMORY)
        return flags + encode_unsigned(memarg.memory) + encode_unsigned(memarg.offset)
    return encode_unsigned(memarg.align) + encode_unsigned(memarg.offset)


def _catch(catch: Catch) -> bytes:
    if catch.tag is None:
        return _BYTES[2 | catch.with_ref] + encode_unsigned(catch.label)
    return _BYTES[catch.with_ref] + encode_unsigned(catch.tag) + encode_unsigned(catch.label)


def _cast_immediates(args: Immediates) -> bytes:
    depth, source, target = args
    flags: int = source.nullable | target.nullable << 1
    return _BYTES[flags] + encode_unsigned(depth) + _heap_type(source.heap) + _heap_type(target.heap)


def _opcode(op: Operator) -> bytes:
    if op.prefix is None:
        return _BYTES[op.opcode]
    return _BYTES[op.prefix] + encode_unsigned(op.opcode) + b"\0" * (op.name == "atomic.fence")


_remembering = functools.lru_cache(maxsize=1 << 13)  # most immediates have been written before
_OPCODES = {op: _opcode(op) for op in OPERATORS.values()}
_IMMEDIATES: dict[Imm, Callable[[Any], bytes]] = {
    **dict.fromkeys(Imm, _remembering(encode_unsigned)),
    Imm.LABELS: lambda depths: _vector(map(encode_unsigned, depths)),
    Imm.CATCHES: lambda catches: _vector(map(_catch, catches)),
    Imm.VALUE_TYPES: lambda types: _vector(map(_type, types)),
    Imm.HEAP_TYPE: _heap_type,
    Imm.MEMARG: _remembering(_memarg),
    Imm.LANE: _BYTES.__getitem__,
    Imm.LANES: bytes,
    Imm.I32: _remembering(lambda bits: _signed(signed(bits, 32))),
    Imm.I64: _remembering(lambda bits: _signed(signed(bits, 64))),
    Imm.F32: lambda bits: bits.to_bytes(4, "little"),
    Imm.F64: lambda bits: bits.to_bytes(8, "little"),
    Imm.V128: lambda bits: bits.to_bytes(16, "little"),
}


class _Encoder:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.types = list(module.types)  # grows by the types that blocks need
        self.type_indices = {each.composite: index for index, each in reversed(list(enumerate(self.types)))}
        self.needs_data_count = False

    def encode(self) -> bytes:
        sections = self.sections()
        out = [codes.MAGIC, codes.VERSION]
        for section in Section:
            if section in sections:
                out += _BYTES[section], _sized(sections[section])
            for custom in self.module.customs:
                if custom.after == section:
                    out += _BYTES[Section.CUSTOM], _sized(_name(custom.name) + custom.content)
        return b"".join(out)

    def sections(self) -> dict[Section, bytes]:
        module = self.module
        functions = [function for function in module.functions if not function.imported]
        entries = {
            Section.IMPORT: list(itertools.starmap(_import, module.imports())),
            Section.FUNCTION: list(map(_item_type, functions)),
            Section.TABLE: [self.table(table) for table in module.tables if not table.imported],
            Section.MEMORY: [_item_type(memory) for memory in module.memories if not memory.imported],
            Section.TAG: [_item_type(tag) for tag in module.tags if not tag.imported],
            Section.GLOBAL: [self.global_(each) for each in module.globals if not each.imported],
            Section.EXPORT: list(map(_export, module.exports)),
            Section.ELEMENT: list(map(self.element, module.elements)),
            Section.CODE: list(map(self.function, functions)),
            Section.DATA: list(map(self.data, module.datas)),
            Section.TYPE: [_rec_group(self.types[each.start : each.stop]) for each in rec_groups(self.types)],
        }
        sections = {section: _vector(items) for section, items in entries.items() if items}
        if module.start is not None:
            sections[Section.START] = encode_unsigned(module.start)
        if self.needs_data_count:
            sections[Section.DATA_COUNT] = encode_unsigned(len(module.datas))
        return sections

    def table(self, table: Table) -> bytes:
        if table.init is None:
            return _item_type(table)
        return bytes([codes.TABLE_WITH_INIT, 0]) + _item_type(table) + self.code(table.init)

    def global_(self, global_: Global) -> bytes:
        return _item_type(global_) + self.code(global_.init)

    def element(self, element: Element) -> bytes:
        if element.is_function_list:
            flags, type_, items = (
                0,
                b"\0",
                _vector(encode_unsigned(item[0].args[0]) for item in element.items),
            )
        else:
            flags, type_ = SegmentFlag.EXPRESSIONS, _type(element.type)
            items = _vector(map(self.code, element.items))
        if element.offset is None:
            flags |= SegmentFlag.NOT_ACTIVE | SegmentFlag.EXPLICIT * element.declarative
            return _BYTES[flags] + type_ + items
        offset = self.code(element.offset)
        if element.table == 0 and (not flags or element.type == FUNCREF):
            return _BYTES[flags] + offset + items
        return _BYTES[flags | SegmentFlag.EXPLICIT] + encode_unsigned(element.table) + offset + type_ + items

    def data(self, data: Data) -> bytes:
        if data.offset is None:
            return _BYTES[SegmentFlag.NOT_ACTIVE] + _sized(data.content)
        head = _BYTES[SegmentFlag.EXPLICIT] + encode_unsigned(data.memory) if data.memory else b"\0"
        return head + self.code(data.offset) + _sized(data.content)

    def function(self, function: Function) -> bytes:
        runs = (
            encode_unsigned(len(list(run))) + _type(type_)
            for type_, run in itertools.groupby(function.locals)
        )
        return _sized(_vector(runs) + self.code(function.body, function.label))

    def code(self, code: InstrSeq, label: Label | None = None) -> bytes:
        out, writers = (
            bytearray(),
            {**_IMMEDIATES, Imm.BLOCK_TYPE: self.block_type, Imm.DATA: self.data_index},
        )
        for op, args in flatten(code, label):
            out += _OPCODES[op]
            if not args:
                continue
            if len(args) == 1:
                out += writers[op.immediates[0]](args[0])
            elif Imm.REF_TYPE in op.immediates:
                out += _cast_immediates(args)
            else:
                out += b"".join([writers[kind](arg) for kind, arg in zip(op.immediates, args, strict=True)])
        return bytes(out)

    def block_type(self, type_: FuncType) -> bytes:
        if not type_.params and len(type_.results) <= 1:
            return _type(type_.results[0]) if type_.results else _BYTES[codes.EMPTY_BLOCK]
        if type_ not in self.type_indices:
            self.type_indices[type_] = len(self.types)
            self.types.append(TypeDef(type_))
        return _signed(self.type_indices[type_])

    def data_index(self, index: int) -> bytes:
        self.needs_data_count = True
        return encode_unsigned(index)
