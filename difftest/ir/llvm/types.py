"""Types, with their layout on the target. Equal types are one object, so `is` and `==` agree."""

from collections.abc import Iterable
from typing import Any
from weakref import WeakValueDictionary

from difftest.ir.llvm.spelling import spell_name
from difftest.ir.machine.sites import NO_SHAPE
from difftest.ir.numerics.floats import FORMAT_OF_WIDTH
from difftest.ir.target import TARGET, Layout
from difftest.model.errors import UnsupportedError
from difftest.model.values import Kind, Shape

MAX_LEAVES = 1 << 16  # in an aggregate that is used as a value; one in memory may have any number
_FLOAT_NAMES = {16: "half", 32: "float", 64: "double", 128: "fp128"}
_TYPES: "WeakValueDictionary[object, Type]" = WeakValueDictionary()


class _Interned(type):
    def __call__(cls, *args: Any, **keywords: Any) -> Any:
        made = super().__call__(*args, **keywords)
        return _TYPES.setdefault((cls, made._key), made)


class Type(metaclass=_Interned):
    def __init__(self, key: tuple[object, ...], shape: Shape, layout: Layout, depth: int = 0) -> None:
        self._key = key
        self.shape = shape
        self.bits = shape.bits  # of a scalar or of a whole vector; 0 for other types
        self.size, self.align, self.stride = layout.size, layout.align, layout.stride
        self.lanes = shape.lanes  # None unless it is a vector
        self.depth = depth  # of nesting
        self.leaf_count = 1 if self.bits else 0  # how many scalars and vectors make up a value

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
        return self.scalar is PTR

    @property
    def is_aggregate(self) -> bool:
        return isinstance(self, ArrayType | StructType)

    @property
    def is_sized(self) -> bool:
        """Whether there are values of this type."""
        return bool(self.bits) or self.is_aggregate

    def __repr__(self) -> str:
        return str(self)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), self._key


class VoidType(Type):
    def __init__(self) -> None:
        super().__init__((), NO_SHAPE, Layout(0, 1))

    def __str__(self) -> str:
        return "void"


class IntType(Type):
    def __init__(self, bits: int) -> None:
        super().__init__((bits,), Shape(Kind.INT, bits), TARGET.scalar_layout(bits))

    def __str__(self) -> str:
        return f"i{self.bits}"


class FloatType(Type):
    def __init__(self, bits: int) -> None:
        super().__init__((bits,), Shape(Kind.FLOAT, bits), TARGET.scalar_layout(bits))
        self.format = FORMAT_OF_WIDTH[bits]

    def __str__(self) -> str:
        return _FLOAT_NAMES[self.bits]


class PointerType(Type):
    def __init__(self) -> None:
        super().__init__(
            (), Shape(Kind.ADDRESS, TARGET.pointer_bits), TARGET.scalar_layout(TARGET.pointer_bits)
        )

    def __str__(self) -> str:
        return "ptr"


class VectorType(Type):
    """In memory its lanes are packed bit by bit, as in an integer with lane 0 lowest."""

    def __init__(self, element: Type, count: int) -> None:
        shape = Shape(element.shape.kind, element.bits, count)
        super().__init__((element, count), shape, TARGET.vector_layout(shape.bits), 1)
        self.element = element
        self.count = count

    @property
    def scalar(self) -> Type:
        return self.element

    def __str__(self) -> str:
        return f"<{self.count} x {self.element}>"


class ArrayType(Type):
    def __init__(self, element: Type, count: int) -> None:
        super().__init__(
            (element, count), NO_SHAPE, Layout(element.stride * count, element.align), element.depth + 1
        )
        self.leaf_count = element.leaf_count * count
        self.element = element
        self.count = count

    def member(self, index: int) -> Type:
        return self.element

    def offset(self, index: int) -> int:
        return index * self.element.stride

    def __str__(self) -> str:
        return f"[{self.count} x {self.element}]"


class StructType(Type):
    """One with a `name` prints as `%name`, and differs from every struct of another name."""

    def __init__(self, fields: Iterable[Type], packed: bool = False, name: str = "") -> None:
        self.fields = tuple(fields)
        self.packed = packed
        self.name = name
        self.count = len(self.fields)
        layout = TARGET.struct_layout(
            (Layout(field.size, field.align) for field in self.fields), packed=packed
        )
        self.offsets = layout.offsets
        depth = 1 + max((field.depth for field in self.fields), default=0)
        super().__init__((self.fields, packed, name), NO_SHAPE, layout, depth)
        self.leaf_count = sum(field.leaf_count for field in self.fields)

    def member(self, index: int) -> Type:
        return self.fields[index]

    def offset(self, index: int) -> int:
        return self.offsets[index]

    @property
    def body(self) -> str:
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
        super().__init__((result, self.params, variadic), NO_SHAPE, Layout(0, 1), depth)

    def __str__(self) -> str:
        return f"{self.result} ({', '.join([*map(str, self.params), *['...'] * self.variadic])})"


VOID = VoidType()
PTR = PointerType()
I1, I8, I16, I32, I64, I128 = (IntType(bits) for bits in (1, 8, 16, 32, 64, 128))
HALF, FLOAT, DOUBLE, FP128 = (FloatType(bits) for bits in _FLOAT_NAMES)


def type_of_shape(shape: Shape) -> Type:
    bits = shape.lane_bits
    scalar = (
        FloatType(bits) if shape.kind is Kind.FLOAT else PTR if shape.kind is Kind.ADDRESS else IntType(bits)
    )
    return scalar if shape.lanes is None else VectorType(scalar, shape.lanes)


def member_type(aggregate: Type, indices: Iterable[int]) -> Type:
    """The type that `extractvalue` finds at these indices. Raises ValueError if there is none."""
    for index in indices:
        if not isinstance(aggregate, ArrayType | StructType) or not 0 <= index < aggregate.count:
            raise ValueError(f"{aggregate} has no member {index}")
        aggregate = aggregate.member(index)
    return aggregate


def leaves(type: Type) -> list[tuple[int, Type]]:
    """The scalars and vectors that make up a value, in order, each after its byte offset."""
    if type.leaf_count > MAX_LEAVES:
        raise UnsupportedError(f"a value with more than {MAX_LEAVES} members")
    found = []
    pending = [(0, type)]
    while pending:
        offset, part = pending.pop()
        if part.bits:
            found.append((offset, part))
        elif isinstance(part, ArrayType | StructType) and part.size:
            pending += [(offset + part.offset(i), part.member(i)) for i in reversed(range(part.count))]
    return found
