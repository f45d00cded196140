"""The numbers of the binary format, other than opcodes."""

from enum import IntEnum, IntFlag

from difftest.ir.wasm.types import F32, F64, I32, I64, V128, Heap, PackedType

MAGIC = b"\0asm"
VERSION = b"\1\0\0\0"


class Section(IntEnum):
    """In the order in which a module has them."""

    CUSTOM = 0
    TYPE = 1
    IMPORT = 2
    FUNCTION = 3
    TABLE = 4
    MEMORY = 5
    TAG = 13
    GLOBAL = 6
    EXPORT = 7
    START = 8
    ELEMENT = 9
    DATA_COUNT = 12
    CODE = 10
    DATA = 11


NUM_TYPE_CODES = {I32: 0x7F, I64: 0x7E, F32: 0x7D, F64: 0x7C, V128: 0x7B}
PACKED_TYPE_CODES = {PackedType.I8: 0x78, PackedType.I16: 0x77}
HEAP_CODES = {
    Heap.NOEXN: 0x74,
    Heap.NOFUNC: 0x73,
    Heap.NOEXTERN: 0x72,
    Heap.NONE: 0x71,
    Heap.FUNC: 0x70,
    Heap.EXTERN: 0x6F,
    Heap.ANY: 0x6E,
    Heap.EQ: 0x6D,
    Heap.I31: 0x6C,
    Heap.STRUCT: 0x6B,
    Heap.ARRAY: 0x6A,
    Heap.EXN: 0x69,
}
REF, REF_NULL = 0x64, 0x63
FUNC, STRUCT, ARRAY = 0x60, 0x5F, 0x5E
SUB, SUB_FINAL, REC = 0x50, 0x4F, 0x4E
EMPTY_BLOCK = 0x40
TABLE_WITH_INIT = 0x40
MEMARG_HAS_MEMORY = 0x40


class LimitFlag(IntFlag):
    HAS_MAXIMUM = 1
    SHARED = 2
    ADDRESS_64 = 4


class SegmentFlag(IntFlag):
    NOT_ACTIVE = 1
    EXPLICIT = 2  # an active segment names its table or memory; any other is declarative
    EXPRESSIONS = 4
