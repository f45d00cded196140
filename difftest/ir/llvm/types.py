"""Types, and their layout on a target. Equal types are one object, so `is` and `==` agree."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any
from weakref import WeakValueDictionary

from difftest.ir.llvm.spelling import spell_name
from difftest.ir.machine.sites import NO_SHAPE
from difftest.ir.numerics.floats import format_of
from difftest.ir.target import TARGET, Layout, Target
from difftest.model.errors import UnsupportedError
from difftest.model.values import Kind, Shape

MAX_LEAVES = 1 << 16  # in an aggregate that is used as a value; one in memory may have any number
_FLOAT_NAMES = {16: "half", 32: "float", 64: "double", 80: "x86_fp80", 128: "fp128"}
_TYPES: "WeakValueDictionary[object, Type]" = WeakValueDictionary()


class _Interned(type):
    def __call__(cls, *args: Any, **keywords: Any) -> Any:
        frozen = [it if isinstance(it, (Type, int, str)) else tuple(it) for it in args]
        return _interned(cls, *frozen, **keywords)


@lru_cache(maxsize=1 << 12)  # to make a type and lay it out costs far more than to look it up
def _interned(cls: type, *args: Any, **keywords: Any) -> Any:
    made = type.__call__(cls, *args, **keywords)
    return _TYPES.setdefault((cls, made._key), made)


class Type(metaclass=_Interned):
    def __init__(self, key: tuple[object, ...], shape: Shape = NO_SHAPE, depth: int = 0) -> None:
        self._key = key
        self.shape = shape
        self.bits = shape.bits  # of a scalar or of a whole vector; 0 for other types
        self.lanes = shape.lanes  # None unless it is a vector
        self.depth = depth  # of nesting
        self.leaf_count = 1 if self.bits else 0  # how many scalars and vectors make up a value
        self._layouts: dict[Target, Layout] = {}
        self.default_layout = self.layout(TARGET)  # only for code that knows no other target

    def layout(self, target: Target) -> Layout:
        found = self._layouts.get(target)
        if found is None:
            found = self._layouts[target] = self._lay_out(target)
        return found

    def _lay_out(self, target: Target) -> Layout:
        return Layout(0, 1)

    @property
    def scalar(self) -> "Type":
        """A vector's element type; any other type is its own."""
        return self

    def with_scalar(self, scalar: "Type") -> "Type":
        """`scalar`, in as many lanes as this type has."""
        return scalar if self.lanes is None else VectorType(scalar, self.lanes)

    @property
    def is_integer(self) -> bool:
        """True for a vector of integers too, as are `is_float` and `is_pointer` for theirs."""
        return isinstance(self.scalar, IntType)

    @property
    def is_float(self) -> bool:
        return isinstance(self.scalar, FloatType)

    @property
    def is_pointer(self) -> bool:
        return isinstance(self.scalar, PointerType)

    @property
    def is_aggregate(self) -> bool:
        return isinstance(self, ArrayType | StructType)

    @property
    def is_sized(self) -> bool:
        """Whether its values can be in memory."""
        return bool(self.bits) or self.is_aggregate

    def __repr__(self) -> str:
        return str(self)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), self._key


class VoidType(Type):
    def __init__(self) -> None:
        super().__init__(())

    def __str__(self) -> str:
        return "void"


class OpaqueType(Type):
    """`token` or `metadata`: a call can take such a value, but it has no bits."""

    def __init__(self, name: str) -> None:
        super().__init__((name,))

    def __str__(self) -> str:
        return str(self._key[0])


class IntType(Type):
    def __init__(self, bits: int) -> None:
        super().__init__((bits,), Shape(Kind.INT, bits))

    def _lay_out(self, target: Target) -> Layout:
        return target.scalar_layout(self.bits)

    def __str__(self) -> str:
        return f"i{self.bits}"


class FloatType(Type):
    def __init__(self, bits: int, kind: Kind = Kind.FLOAT) -> None:
        super().__init__((bits, kind), Shape(kind, bits))
        self.format = format_of(self.shape)

    def _lay_out(self, target: Target) -> Layout:
        return target.float_layout(self.bits)

    def __str__(self) -> str:
        return "bfloat" if self.shape.kind is Kind.BFLOAT else _FLOAT_NAMES[self.bits]


class PointerType(Type):
    """Its width is the target's for that address space: see `pointer_type`."""

    def __init__(self, space: int = 0, bits: int = TARGET.pointer_bits) -> None:
        self.space = space
        super().__init__((space, bits), Shape(Kind.ADDRESS, bits))

    def _lay_out(self, target: Target) -> Layout:
        return target.pointer_layout(self.space)

    def __str__(self) -> str:
        return f"ptr addrspace({self.space})" if self.space else "ptr"


class VectorType(Type):
    """In memory its lanes are packed bit by bit, as in an integer with lane 0 lowest."""

    def __init__(self, element: Type, count: int) -> None:
        shape = Shape(element.shape.kind, element.bits, count)
        super().__init__((element, count), shape, 1)
        self.element = element
        self.count = count

    def _lay_out(self, target: Target) -> Layout:
        return target.vector_layout(self.bits)

    @property
    def scalar(self) -> Type:
        return self.element

    def __str__(self) -> str:
        return f"<{self.count} x {self.element}>"


class ArrayType(Type):
    def __init__(self, element: Type, count: int) -> None:
        self.element = element
        self.count = count
        super().__init__((element, count), NO_SHAPE, element.depth + 1)
        self.leaf_count = element.leaf_count * count

    def _lay_out(self, target: Target) -> Layout:
        element = self.element.layout(target)
        return Layout(element.stride * self.count, element.align, (), element.preferred_align)

    def member(self, index: int) -> Type:
        return self.element

    def offset(self, index: int, target: Target) -> int:
        return index * self.element.layout(target).stride

    def __str__(self) -> str:
        return f"[{self.count} x {self.element}]"


class StructType(Type):
    """One with a `name` prints as `%name`, and differs from every struct of another name."""

    def __init__(
        self, fields: Iterable[Type], packed: bool = False, name: str = "", is_opaque: bool = False
    ) -> None:
        self.fields = tuple(fields)
        self.packed = packed
        self.name = name
        self.is_opaque = is_opaque  # its fields are not known
        self.count = len(self.fields)
        depth = 1 + max((field.depth for field in self.fields), default=0)
        super().__init__((self.fields, packed, name, is_opaque), NO_SHAPE, depth)
        self.leaf_count = sum(field.leaf_count for field in self.fields)

    def _lay_out(self, target: Target) -> Layout:
        return target.struct_layout((field.layout(target) for field in self.fields), packed=self.packed)

    def member(self, index: int) -> Type:
        return self.fields[index]

    def offset(self, index: int, target: Target) -> int:
        return self.layout(target).offsets[index]

    @property
    def body(self) -> str:
        if self.is_opaque:
            return "opaque"
        braced = f"{{ {', '.join(map(str, self.fields))} }}" if self.fields else "{}"
        return f"<{braced}>" if self.packed else braced

    def __str__(self) -> str:
        return f"%{spell_name(self.name)}" if self.name else self.body


class FunctionType(Type):
    def __init__(self, result: Type, params: Iterable[Type] = (), variadic: bool = False) -> None:
        self.result = result
        self.params = tuple(params)
        self.variadic = variadic
        depth = 1 + max(part.depth for part in (result, *self.params))
        super().__init__((result, self.params, variadic), NO_SHAPE, depth)

    def __str__(self) -> str:
        return f"{self.result} ({', '.join([*map(str, self.params), *['...'] * self.variadic])})"


VOID, TOKEN, METADATA = VoidType(), OpaqueType("token"), OpaqueType("metadata")
PTR = PointerType()
I1, I8, I16, I32, I64, I128 = (IntType(bits) for bits in (1, 8, 16, 32, 64, 128))
HALF, FLOAT, DOUBLE, X86_FP80, FP128 = (FloatType(bits) for bits in _FLOAT_NAMES)
BFLOAT = FloatType(16, Kind.BFLOAT)


def pointer_type(target: Target, space: int = 0) -> PointerType:
    return PointerType(space, target.pointer(space).bits)


def type_of_shape(shape: Shape) -> Type:
    bits = shape.lane_bits
    scalar: Type = IntType(bits)
    if shape.is_float:
        scalar = FloatType(bits, shape.kind)
    elif shape.kind is Kind.ADDRESS:
        scalar = PointerType(0, bits)
    return scalar if shape.lanes is None else VectorType(scalar, shape.lanes)


def member_type(aggregate: Type, indices: Iterable[int]) -> Type:
    """The type that `extractvalue` finds at these indices. Raises ValueError if there is none."""
    for index in indices:
        if not isinstance(aggregate, ArrayType | StructType) or not 0 <= index < aggregate.count:
            raise ValueError(f"{aggregate} has no member {index}")
        aggregate = aggregate.member(index)
    return aggregate


def leaves(type: Type, target: Target) -> list[tuple[int, Type]]:
    """The scalars and vectors that make up a value, in order, each after its byte offset."""
    if type.leaf_count > MAX_LEAVES:
        raise UnsupportedError(f"a value with more than {MAX_LEAVES} members")
    found = []
    pending = [(0, type)]
    while pending:
        offset, part = pending.pop()
        if part.bits:
            found.append((offset, part))
        elif isinstance(part, ArrayType | StructType) and part.leaf_count:
            pending += [
                (offset + part.offset(i, target), part.member(i)) for i in reversed(range(part.count))
            ]
    return found


def leaf_types(type: Type) -> list[Type]:
    return [type] if type.bits else [leaf for _, leaf in leaves(type, TARGET)]
