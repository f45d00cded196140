"""Storage without structs or `align`: an array's element type is all that gives it an alignment."""

from difftest.ir.llvm.module import GlobalVariable
from difftest.ir.llvm.types import ArrayType, IntType, StructType, Type
from difftest.ir.llvm.values import (
    AggregateConstant,
    BytesConstant,
    Constant,
    Poison,
    Undef,
    ZeroConstant,
    bits_of,
    const,
    zero,
)
from difftest.ir.target import TARGET
from difftest.model.errors import UnsupportedError

WIDEST_ALIGN = 8  # no access that mini-llvm has needs more


def is_plain(type: Type) -> bool:
    """Whether it is a scalar of mini-llvm's size, or arrays of one."""
    while isinstance(type, ArrayType):
        type = type.element
    return not type.depth and type.bits in (1, 8, 16, 32, 64)


def storage_type(type: Type, align: int) -> Type:
    """A type of mini-llvm's that is at least as large and as well aligned."""
    unit = min(align, WIDEST_ALIGN)
    if is_plain(type) and type.default_layout.align >= unit:
        return type
    return ArrayType(IntType(8 * unit), -(-type.default_layout.stride // unit))


def flatten(variable: GlobalVariable) -> None:
    content = storage_type(variable.content, variable.align)
    if content is not variable.content and isinstance(content, ArrayType):
        variable.content = content
        variable.initializer = variable.initializer and _as_words(variable.initializer, content)
    if variable.initializer:
        variable.initializer = without_undef(variable.initializer)


def without_undef(constant: Constant) -> Constant:
    if isinstance(constant, AggregateConstant):
        return AggregateConstant(constant.type, tuple(map(without_undef, constant.elements)))
    return zero(constant.type) if isinstance(constant, Undef) else constant


def _as_words(initializer: Constant, words: ArrayType) -> Constant:
    if isinstance(initializer, ZeroConstant | Undef | Poison):
        return ZeroConstant(words)
    data, pending = bytearray(words.default_layout.size), [(0, initializer)]
    while pending:
        offset, part = pending.pop()
        bits, type, size = bits_of(part), part.type, part.type.default_layout.size
        if bits is not None:
            data[offset : offset + size] = bits.to_bytes(size, TARGET.byte_order)
        elif isinstance(part, BytesConstant):
            data[offset : offset + size] = part.data
        elif isinstance(part, AggregateConstant) and isinstance(type, ArrayType | StructType):
            pending += [
                (offset + type.offset(index, TARGET), element) for index, element in enumerate(part.elements)
            ]
        elif not isinstance(part, ZeroConstant | Undef | Poison):
            raise UnsupportedError("an address in a struct's initializer in the mini flavour")
    unit = words.element.default_layout.size
    numbers = (int.from_bytes(data[at : at + unit], TARGET.byte_order) for at in range(0, len(data), unit))
    return AggregateConstant(words, tuple(const(words.element, number) for number in numbers))
