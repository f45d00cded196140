"""Values, and the constants that stand on their own. Such constants are immutable and compare by content."""

from dataclasses import dataclass

from difftest.ir.llvm.types import I1, I8, PTR, TOKEN, ArrayType, StructType, Type, VectorType
from difftest.ir.numerics import lanes
from difftest.ir.numerics.integers import signed, wrap


class Value:
    __slots__ = ()
    type: Type


class Constant(Value):
    """One of this module's classes, a global, a function, a block address or a constant expression."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class ScalarConstant(Constant):
    """An integer or a float, as unsigned bits; or, with a pointer type and no bits set, `null`."""

    type: Type
    bits: int

    @property
    def signed(self) -> int:
        return signed(self.bits, self.type.bits)


@dataclass(frozen=True, slots=True)
class AggregateConstant(Constant):
    """A vector, an array or a struct."""

    type: Type
    elements: tuple[Constant, ...]


@dataclass(frozen=True, slots=True)
class BytesConstant(Constant):
    """An array of i8."""

    type: Type
    data: bytes


@dataclass(frozen=True, slots=True)
class ZeroConstant(Constant):
    """An array or a struct of zeros, which costs nothing however large it is."""

    type: Type


@dataclass(frozen=True, slots=True)
class Undef(Constant):
    type: Type


@dataclass(frozen=True, slots=True)
class Poison(Constant):
    type: Type


@dataclass(frozen=True, slots=True)
class TokenNone(Constant):
    type: Type = TOKEN


@dataclass(frozen=True, slots=True)
class InlineAsm(Constant):
    """A callee. Nothing here looks into it."""

    type: Type
    text: str
    constraints: str
    flags: tuple[str, ...] = ()  # sideeffect, alignstack, inteldialect, unwind


NO_TOKEN = TokenNone()
TRUE, FALSE, NULL = ScalarConstant(I1, 1), ScalarConstant(I1, 0), ScalarConstant(PTR, 0)


def const(type: Type, number: int) -> Constant:
    """An integer, wrapped to the width, or a float's bits. A vector has it in every lane."""
    lane = ScalarConstant(type.scalar, wrap(number, type.scalar.bits))
    return lane if type.lanes is None else AggregateConstant(type, (lane,) * type.lanes)


def from_bits(type: Type, bits: int) -> Constant:
    """The scalar or the whole vector that has these bits."""
    if type.lanes is None:
        return const(type, bits)
    parts = lanes.split(bits, type.scalar.bits, type.lanes)
    return AggregateConstant(type, tuple(ScalarConstant(type.scalar, part) for part in parts))


def bits_of(value: Value) -> int | None:
    """The bits of a scalar or a vector that is made of plain literals; None for any other value."""
    if isinstance(value, ScalarConstant):
        return value.bits
    if isinstance(value, AggregateConstant) and value.type.lanes:
        parts = [lane.bits for lane in value.elements if isinstance(lane, ScalarConstant)]
        return lanes.join(parts, value.type.scalar.bits) if len(parts) == value.type.lanes else None
    return None


def zero(type: Type) -> Constant:
    if type is TOKEN:
        return NO_TOKEN
    return ZeroConstant(type) if type.is_aggregate else const(type, 0)


def byte_string(data: bytes) -> BytesConstant:
    return BytesConstant(ArrayType(I8, len(data)), data)


def element_of(constant: Constant, index: int) -> Constant:
    """A member or a lane of a constant that is not an expression."""
    if isinstance(constant, AggregateConstant):
        return constant.elements[index]
    if isinstance(constant, BytesConstant):
        return ScalarConstant(I8, constant.data[index])
    type = constant.type
    if not isinstance(type, ArrayType | StructType | VectorType):
        raise ValueError(f"{type} has no elements")
    member = type.element if isinstance(type, VectorType) else type.member(index)
    if isinstance(constant, Undef | Poison):
        return constant.__class__(member)
    if isinstance(constant, ZeroConstant):
        return zero(member)
    raise ValueError("a constant expression has no elements")
