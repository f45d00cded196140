"""Reads the binary format's numbers, types and operators."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from difftest.ir.wasm.binary import codes
from difftest.ir.wasm.flat import FlatOperator
from difftest.ir.wasm.instructions import Catch, Immediates, MemArg
from difftest.ir.wasm.operators import OPERATORS, Imm, Operator
from difftest.ir.wasm.types import FuncType, HeapType, RefType, StorageType, ValType
from difftest.model.errors import MalformedError, TooLargeError

MAX_LOCALS = 50_000  # as in the engines

_Item = TypeVar("_Item")
_HEAPS = {code: heap for heap, code in codes.HEAP_CODES.items()}
_PACKED_TYPES = {code: type_ for type_, code in codes.PACKED_TYPE_CODES.items()}
_SHORT_TYPES: dict[int, ValType] = {
    **{code: type_ for type_, code in codes.NUM_TYPE_CODES.items()},
    **{code: RefType(heap) for code, heap in _HEAPS.items()},
}
_NO_TYPE = FuncType()


class Reader:
    __slots__ = ("data", "names_data", "origin", "position")

    def __init__(self, data: bytes, origin: int = 0) -> None:
        self.data = data
        self.origin = origin  # where `data` starts in the file
        self.position = 0
        self.names_data = False  # whether an operator has named a data segment

    @property
    def place(self) -> str:
        """That of the last byte read."""
        return f"byte {self.origin + max(self.position - 1, 0):#x}"

    @property
    def at_end(self) -> bool:
        return self.position >= len(self.data)

    def error(self, cause: str) -> MalformedError:
        return MalformedError(cause, self.place)

    def byte(self) -> int:
        try:
            value = self.data[self.position]
        except IndexError:
            raise self.error("unexpected end") from None
        self.position += 1
        return value

    def peek(self) -> int:
        value = self.byte()
        self.position -= 1
        return value

    def accept(self, code: int) -> bool:
        found = self.peek() == code
        self.position += found
        return found

    def flags(self, allowed: int, what: str) -> int:
        value = self.byte()
        if value & ~allowed:
            raise self.error(f"malformed {what} {value:#x}")
        return value

    def take(self, size: int) -> bytes:
        if size > len(self.data) - self.position:
            raise self.error(f"unexpected end: {size} bytes are wanted")
        self.position += size
        return self.data[self.position - size : self.position]

    def sized(self) -> "Reader":
        size = self.u32()
        origin = self.origin + self.position
        return Reader(self.take(size), origin)

    def finish(self, what: str) -> None:
        if not self.at_end:
            raise self.error(f"{what} is longer than its content")

    def integer(self, width: int, signed: bool = False) -> int:
        value = shift = 0
        for byte in self.data[self.position : self.position + (width + 6) // 7]:
            value |= (byte & 0x7F) << shift
            shift += 7
            if byte < 0x80:
                self.position += shift // 7
                break
        else:
            raise self.error("integer representation too long" if shift >= width else "unexpected end")
        if signed and byte & 0x40:
            value -= 1 << shift
        if shift > width and value >> width - signed not in (0, -1):
            raise self.error("integer too large")
        return value

    def u32(self) -> int:
        byte = self.byte()
        if byte < 0x80:
            return byte
        self.position -= 1
        return self.integer(32)

    def bits(self, size: int) -> int:
        return int.from_bytes(self.take(size), "little")

    def vector(self, read_item: Callable[["Reader"], _Item]) -> tuple[_Item, ...]:
        return tuple([read_item(self) for _ in range(self.u32())])

    def name(self) -> str:
        try:
            return self.sized().data.decode()
        except UnicodeDecodeError:
            raise self.error("a name is not UTF-8") from None

    def type_index(self, what: str) -> int:
        index = self.integer(33, signed=True)
        if index < 0:
            raise self.error(f"malformed {what}")
        return index

    def heap_type(self) -> HeapType:
        return _HEAPS[self.byte()] if self.peek() in _HEAPS else self.type_index("heap type")

    def val_type(self) -> ValType:
        code = self.byte()
        if code in _SHORT_TYPES:
            return _SHORT_TYPES[code]
        if code not in (codes.REF, codes.REF_NULL):
            raise self.error(f"malformed value type {code:#x}")
        return RefType(self.heap_type(), code == codes.REF_NULL)

    def ref_type(self) -> RefType:
        type_ = self.val_type()
        if not isinstance(type_, RefType):
            raise self.error(f"{type_} is not a reference type")
        return type_

    def storage_type(self) -> StorageType:
        return _PACKED_TYPES[self.byte()] if self.peek() in _PACKED_TYPES else self.val_type()

    def block_type(self) -> FuncType | int:
        if self.accept(codes.EMPTY_BLOCK):
            return _NO_TYPE
        if codes.EMPTY_BLOCK < self.peek() < 0x80:
            return FuncType((), (self.val_type(),))
        return self.type_index("block type")

    def memarg(self) -> MemArg:
        flags = self.u32()
        if flags >= 2 * codes.MEMARG_HAS_MEMORY:
            raise self.error("malformed alignment")
        memory = self.u32() if flags & codes.MEMARG_HAS_MEMORY else 0
        return MemArg(self.integer(64), flags & ~codes.MEMARG_HAS_MEMORY, memory)

    def catch(self) -> Catch:
        kind = self.flags(3, "catch clause")
        return Catch(None if kind & 2 else self.u32(), self.u32(), bool(kind & 1))

    def cast_immediates(self) -> Immediates:
        nullable, depth = self.flags(3, "cast flags"), self.u32()
        source = RefType(self.heap_type(), bool(nullable & 1))
        return depth, source, RefType(self.heap_type(), bool(nullable & 2))

    def fence_immediates(self) -> Immediates:
        self.flags(0, "fence flags")
        return ()

    def locals(self) -> tuple[ValType, ...]:
        runs = self.vector(lambda reader: (reader.u32(), reader.val_type()))
        total = sum(count for count, _ in runs)
        if total >= 1 << 32:
            raise self.error("too many locals")
        if total > MAX_LOCALS:
            raise TooLargeError(f"a function has more than {MAX_LOCALS:,} locals", self.place)
        return tuple(type_ for count, type_ in runs for _ in range(count))

    def operators(self) -> Iterator[FlatOperator]:
        """Up to the end of the data. A label is a depth, and a block type may be a type index."""
        data, size = self.data, len(self.data)
        while (position := self.position) < size:
            code = data[position]
            if code in _SMALL_IMMEDIATE and position + 1 < size and data[position + 1] < 0x40:
                self.position = position + 2  # most code is such two-byte instructions
                yield _SMALL_IMMEDIATE[code], _SMALL_ARGS[data[position + 1]]
                continue
            self.position = position + 1
            if code in _PREFIXES:
                code = code << 32 | self.u32()
            try:
                op, read = _DECODERS[code]
            except KeyError:
                prefix = f"{code >> 32:#x} " if code >> 32 else ""
                raise self.error(f"unknown opcode {prefix}{code & 0xFFFFFFFF:#x}") from None
            yield op, read(self) if read else ()

    def data_index(self) -> int:
        self.names_data = True
        return self.u32()


_IMMEDIATES: dict[Imm, Callable[[Reader], object]] = {
    **dict.fromkeys(Imm, Reader.u32),
    Imm.DATA: Reader.data_index,
    Imm.LABELS: lambda reader: reader.vector(Reader.u32),
    Imm.BLOCK_TYPE: Reader.block_type,
    Imm.CATCHES: lambda reader: reader.vector(Reader.catch),
    Imm.VALUE_TYPES: lambda reader: reader.vector(Reader.val_type),
    Imm.HEAP_TYPE: Reader.heap_type,
    Imm.MEMARG: Reader.memarg,
    Imm.LANE: Reader.byte,
    Imm.LANES: lambda reader: tuple(reader.take(16)),
    Imm.ORDERING: lambda reader: reader.flags(1, "ordering"),
    Imm.I32: lambda reader: reader.integer(32, True) & 0xFFFF_FFFF,
    Imm.I64: lambda reader: reader.integer(64, True) & 0xFFFF_FFFF_FFFF_FFFF,
    Imm.F32: lambda reader: reader.bits(4),
    Imm.F64: lambda reader: reader.bits(8),
    Imm.V128: lambda reader: reader.bits(16),
}


def _immediates_reader(op: Operator) -> Callable[[Reader], Immediates] | None:
    if Imm.REF_TYPE in op.immediates:
        return Reader.cast_immediates
    if op.name == "atomic.fence":
        return Reader.fence_immediates
    parts = [_IMMEDIATES[kind] for kind in op.immediates]
    if len(parts) == 1:
        (only,) = parts
        return lambda reader: (only(reader),)
    return (lambda reader: tuple([part(reader) for part in parts])) if parts else None


_PREFIXES = frozenset(op.prefix for op in OPERATORS.values())
_DECODERS = {(op.prefix or 0) << 32 | op.opcode: (op, _immediates_reader(op)) for op in OPERATORS.values()}
_NUMBERS = Imm.LOCAL, Imm.GLOBAL, Imm.FUNCTION, Imm.LABEL, Imm.I32, Imm.I64
_SMALL_IMMEDIATE = {
    op.opcode: op for op in OPERATORS.values() if len(op.immediates) == 1 and op.immediates[0] in _NUMBERS
}
_SMALL_ARGS = [(number,) for number in range(0x40)]
