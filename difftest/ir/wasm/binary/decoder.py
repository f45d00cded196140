"""Bytes to a Module."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from difftest.ir.wasm.binary import codes
from difftest.ir.wasm.binary.codes import LimitFlag, Section, SegmentFlag
from difftest.ir.wasm.binary.reader import Reader
from difftest.ir.wasm.flat import build_tree
from difftest.ir.wasm.instructions import InstrSeq, Label, instr
from difftest.ir.wasm.module import (
    FUNCTION_LIST,
    Custom,
    Data,
    Element,
    Export,
    ExternKind,
    Function,
    Global,
    Import,
    Memory,
    Module,
    Table,
    Tag,
)
from difftest.ir.wasm.types import (
    FUNCREF,
    I32,
    I64,
    ArrayType,
    CompositeType,
    Field,
    FuncType,
    NumType,
    StructType,
    TypeDef,
)
from difftest.model.errors import InputError, InvalidError, TooLargeError

MAX_LOCALS_IN_MODULE = 10_000_000  # a few bytes can declare many

_RANK = {section: rank for rank, section in enumerate(Section)}


def decode(data: bytes) -> Module:
    """Does not validate. Raises MalformedError, or InvalidError for the few faults that a tree can't hold."""
    return _Decoder().module(Reader(bytes(data)))


def function_bodies(data: bytes) -> Iterator[bytes]:
    """The bytes of each function that a binary module defines: its locals and its code."""
    for section, content in _sections(Reader(bytes(data))):
        if section is Section.CODE:
            yield from (body.data for body in content.vector(Reader.sized))


def _sections(reader: Reader) -> Iterator[tuple[Section, Reader]]:
    if not reader.data.startswith(codes.MAGIC):
        raise reader.error("not a Wasm module: it does not start with \\0asm")
    if reader.take(8) != codes.MAGIC + codes.VERSION:
        raise reader.error("unknown binary version (components are not read)")
    last = Section.CUSTOM
    while not reader.at_end:
        code = reader.byte()
        if code not in _RANK:
            raise reader.error(f"unknown section id {code}")
        section = Section(code)
        if section is not Section.CUSTOM:
            if _RANK[section] <= _RANK[last]:
                raise reader.error(f"the {section.name.lower()} section is repeated or out of order")
            last = section
        yield section, reader.sized()


class _Decoder:
    def __init__(self) -> None:
        self.types: list[TypeDef] = []
        self.functions: list[Function] = []
        self.tables: list[Table] = []
        self.memories: list[Memory] = []
        self.globals: list[Global] = []
        self.tags: list[Tag] = []
        self.exports: list[Export] = []
        self.elements: list[Element] = []
        self.datas: list[Data] = []
        self.customs: list[Custom] = []
        self.declared_types: list[int] = []  # of the functions whose code has not come yet, last first
        self.start: int | None = None
        self.data_count: int | None = None
        self.local_count = 0

    def module(self, reader: Reader) -> Module:
        last = Section.CUSTOM
        for section, content in _sections(reader):
            if section is Section.CUSTOM:
                self.customs.append(Custom(content.name(), content.data[content.position :], int(last)))
                continue
            last = section
            self.section(section, content)
            content.finish(f"the {section.name.lower()} section")
        if self.declared_types:
            raise reader.error("a function has no code")
        if self.data_count not in (None, len(self.datas)):
            raise reader.error("the data count and the data section disagree")
        return Module(
            types=tuple(self.types),
            functions=tuple(self.functions),
            tables=tuple(self.tables),
            memories=tuple(self.memories),
            globals=tuple(self.globals),
            tags=tuple(self.tags),
            exports=tuple(self.exports),
            start=self.start,
            elements=tuple(self.elements),
            datas=tuple(self.datas),
            customs=tuple(self.customs),
        )

    def section(self, section: Section, reader: Reader) -> None:
        entries: dict[Section, Callable[[Reader], None]] = {
            Section.TYPE: self.rec_group,
            Section.IMPORT: self.import_,
            Section.TABLE: lambda reader: self.tables.append(self.table(reader)),
            Section.MEMORY: lambda reader: self.memories.append(_memory(reader)),
            Section.TAG: lambda reader: self.tags.append(_tag(reader)),
            Section.GLOBAL: lambda reader: self.globals.append(self.global_(reader)),
            Section.EXPORT: lambda reader: self.exports.append(_export(reader)),
            Section.ELEMENT: lambda reader: self.elements.append(self.element(reader)),
            Section.CODE: lambda reader: self.functions.append(self.function(reader.sized())),
            Section.DATA: lambda reader: self.datas.append(self.data(reader)),
        }
        if section is Section.START:
            self.start = reader.u32()
        elif section is Section.DATA_COUNT:
            self.data_count = reader.u32()
        elif section is Section.FUNCTION:
            self.declared_types = list(reversed(reader.vector(Reader.u32)))
        else:
            reader.vector(entries[section])

    def rec_group(self, reader: Reader) -> None:
        count = reader.u32() if reader.accept(codes.REC) else 1
        self.types.extend(_type_definition(reader, position > 0) for position in range(count))

    def import_(self, reader: Reader) -> None:
        name, kind = Import(reader.name(), reader.name()), _extern_kind(reader)
        if kind is ExternKind.FUNC:
            self.functions.append(Function(reader.u32(), imported=name))
        elif kind is ExternKind.TABLE:
            self.tables.append(replace(_table_type(reader), imported=name))
        elif kind is ExternKind.MEMORY:
            self.memories.append(replace(_memory(reader), imported=name))
        elif kind is ExternKind.GLOBAL:
            self.globals.append(replace(_global_type(reader), imported=name))
        else:
            self.tags.append(replace(_tag(reader), imported=name))

    def table(self, reader: Reader) -> Table:
        if not reader.accept(codes.TABLE_WITH_INIT):
            return _table_type(reader)
        reader.flags(0, "table flags")
        return replace(_table_type(reader), init=self.code(reader))

    def global_(self, reader: Reader) -> Global:
        return replace(_global_type(reader), init=self.code(reader))

    def element(self, reader: Reader) -> Element:
        flags = reader.u32()
        if flags > 7:
            raise reader.error(f"malformed element segment kind {flags}")
        active, explicit = not flags & SegmentFlag.NOT_ACTIVE, bool(flags & SegmentFlag.EXPLICIT)
        table = reader.u32() if active and explicit else 0
        offset = self.code(reader) if active else None
        states_type = explicit or not active
        if flags & SegmentFlag.EXPRESSIONS:
            type_, items = reader.ref_type() if states_type else FUNCREF, reader.vector(self.code)
        else:
            if states_type:
                reader.flags(0, "element kind")
            type_ = FUNCTION_LIST
            items = tuple((instr("ref.func", index),) for index in reader.vector(Reader.u32))
        return Element(type_, items, offset, table, declarative=explicit and not active)

    def data(self, reader: Reader) -> Data:
        flags = reader.u32()
        if flags > 2:
            raise reader.error(f"malformed data segment kind {flags}")
        memory = reader.u32() if flags & SegmentFlag.EXPLICIT else 0
        offset = None if flags & SegmentFlag.NOT_ACTIVE else self.code(reader)
        return Data(reader.sized().data, offset, memory)

    def function(self, reader: Reader) -> Function:
        if not self.declared_types:
            raise reader.error("there is more code than there are functions")
        locals_, label = reader.locals(), Label()
        self.local_count += len(locals_)
        if self.local_count > MAX_LOCALS_IN_MODULE:
            raise TooLargeError(f"the module has more than {MAX_LOCALS_IN_MODULE:,} locals", reader.place)
        body = self.code(reader, label)
        reader.finish("a function")
        if self.data_count is None and reader.names_data:
            raise reader.error("code that names a data segment needs a data count section")
        return Function(self.declared_types.pop(), locals_, body, label)

    def code(self, reader: Reader, label: Label | None = None) -> InstrSeq:
        try:
            return build_tree(reader.operators(), label or Label(), self.block_type)
        except InputError as error:
            raise type(error)(error.cause, error.place or reader.place) from None

    def block_type(self, index: int) -> FuncType:
        composite = self.types[index].composite if index < len(self.types) else None
        if not isinstance(composite, FuncType):
            raise InvalidError(f"a block's type {index} is not a function type")
        return composite


def _type_definition(reader: Reader, joins_previous: bool) -> TypeDef:
    supertypes: tuple[int, ...] = ()
    final = True
    if reader.peek() in (codes.SUB, codes.SUB_FINAL):
        final = reader.byte() == codes.SUB_FINAL
        supertypes = reader.vector(Reader.u32)
    if len(supertypes) > 1:
        raise InvalidError("a type has several supertypes", reader.place)
    return TypeDef(_composite(reader), supertypes[0] if supertypes else None, final, joins_previous)


def _composite(reader: Reader) -> CompositeType:
    code = reader.byte()
    if code == codes.FUNC:
        return FuncType(reader.vector(Reader.val_type), reader.vector(Reader.val_type))
    if code == codes.STRUCT:
        return StructType(reader.vector(_field))
    if code == codes.ARRAY:
        return ArrayType(_field(reader))
    raise reader.error(f"malformed type definition {code:#x}")


def _field(reader: Reader) -> Field:
    return Field(reader.storage_type(), bool(reader.flags(1, "mutability")))


def _limits(reader: Reader, flags: int) -> tuple[int, int | None, NumType]:
    minimum = reader.integer(64)
    maximum = reader.integer(64) if flags & LimitFlag.HAS_MAXIMUM else None
    return minimum, maximum, I64 if flags & LimitFlag.ADDRESS_64 else I32


def _table_type(reader: Reader) -> Table:
    element = reader.ref_type()
    flags = reader.flags(int(LimitFlag.HAS_MAXIMUM | LimitFlag.ADDRESS_64), "limits flags")
    return Table(element, *_limits(reader, flags))


def _memory(reader: Reader) -> Memory:
    flags = reader.flags(sum(LimitFlag), "limits flags")
    return Memory(*_limits(reader, flags), shared=bool(flags & LimitFlag.SHARED))


def _global_type(reader: Reader) -> Global:
    type_, flags = reader.val_type(), reader.flags(3, "mutability")
    return Global(type_, mutable=bool(flags & 1), shared=bool(flags & 2))


def _tag(reader: Reader) -> Tag:
    reader.flags(0, "tag attribute")
    return Tag(reader.u32())


def _export(reader: Reader) -> Export:
    return Export(reader.name(), _extern_kind(reader), reader.u32())


def _extern_kind(reader: Reader) -> ExternKind:
    code = reader.byte()
    if code >= len(ExternKind):
        raise reader.error(f"malformed import or export kind {code}")
    return list(ExternKind)[code]
