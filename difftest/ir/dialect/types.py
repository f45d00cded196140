"""Types. There is one object for each, so `is` compares them, and `str` spells them as MLIR does.

A type also says what its values are at run time. A dialect adds one by a subclass, and an entry in
`Dialect.types` that reads it.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields, replace
from enum import Enum
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self
from weakref import WeakValueDictionary

from difftest.ir.machine.memory import Memory
from difftest.ir.machine.pointers import Scalar
from difftest.ir.machine.scalars import from_bits, to_bits
from difftest.ir.machine.sites import NO_SHAPE
from difftest.ir.machine.values import poison, undef
from difftest.ir.numerics.floats import FORMAT_OF_WIDTH, FloatFormat, format_of
from difftest.ir.target import TARGET, Layout, Target
from difftest.model.errors import UnsupportedError
from difftest.model.values import Kind, Shape, Value

_BY_SPELLING: "WeakValueDictionary[tuple[type, str], Type]" = WeakValueDictionary()


class Fill(Enum):
    """What every scalar of a value is."""

    ZERO = "zero"
    UNDEF = "undef"
    POISON = "poison"


class _Interned(type):
    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        made = super().__call__(*args, **kwargs)
        return _BY_SPELLING.setdefault((cls, made.text), made)


@dataclass(frozen=True, eq=False, repr=False)
class Type(metaclass=_Interned):
    target = TARGET  # which decides its sizes; only `on` gives a type of another

    def on(self, target: Target) -> Self:
        """Its twin for running on that target."""
        if target is TARGET:
            return self
        if target not in self._twins:
            twin = self._twins[target] = object.__new__(type(self))
            values = {field.name: _on(getattr(self, field.name), target) for field in fields(self)}
            vars(twin).update(values, target=target)
        return self._twins[target]

    @cached_property
    def _twins(self) -> dict[Target, Self]:
        return {}

    def spell(self) -> str:
        raise NotImplementedError

    @cached_property
    def text(self) -> str:
        return self.spell()

    @property
    def parts(self) -> tuple["Type", ...]:
        """The types that this one is made of."""
        return ()

    @cached_property
    def is_modelled(self) -> bool:
        """Whether the interpreter has values of this type."""
        return all(part.is_modelled for part in self.parts)

    @property
    def features(self) -> tuple[str, ...]:
        """Those that a program needs to have it, apart from its parts."""
        return ()

    @property
    def machine_shape(self) -> Shape:
        """Of a scalar or a vector, whose values are the machine's. The methods below rest on it."""
        return NO_SHAPE

    @cached_property
    def layout(self) -> Layout:
        return self.target.scalar_layout(width_of(self))

    @cached_property
    def outside_shapes(self) -> tuple[Shape, ...] | None:
        """The numbers that stand for a value in a call from outside. None if it cannot be passed so."""
        return (self.machine_shape,) if self.is_modelled and self.machine_shape.bits else None

    def from_outside(self, numbers: Iterator[int]) -> Any:
        return from_bits(self.machine_shape, next(numbers))

    def to_outside(self, value: Any) -> list[Value]:
        return [to_bits(self.machine_shape, value)]

    def filled(self, fill: Fill) -> Any:
        return 0 if fill is Fill.ZERO else (undef if fill is Fill.UNDEF else poison)(width_of(self))

    def loader(self, memory: Memory, align: int = 1) -> Callable[[Scalar], Any]:
        return memory.loader(self._stored_shape(), align)

    def storer(self, memory: Memory, align: int = 1) -> Callable[[Scalar, Any], None]:
        return memory.storer(self._stored_shape(), align)

    def _stored_shape(self) -> Shape:
        if not self.machine_shape.bits:
            raise UnsupportedError("a value of such a type held in memory", self.text)
        return self.machine_shape

    def __repr__(self) -> str:
        return self.text

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), tuple(getattr(self, field.name) for field in fields(self))


def _on(value: Any, target: Target) -> Any:
    if isinstance(value, tuple):
        return tuple(_on(each, target) for each in value)
    return value.on(target) if isinstance(value, Type) else value


@dataclass(frozen=True, eq=False, repr=False)
class IntegerType(Type):
    width: int
    sign: str = ""  # "s" or "u"; arithmetic takes only signless integers

    def spell(self) -> str:
        return f"{self.sign}i{self.width}"

    @cached_property
    def is_modelled(self) -> bool:
        return self.width > 0 and not self.sign

    @property
    def features(self) -> tuple[str, ...]:
        if self.width > 64:
            return ("wide-integers",)
        return () if self.width in (1, 8, 16, 32, 64) else ("odd-widths",)

    @cached_property
    def machine_shape(self) -> Shape:
        return Shape(Kind.INT, self.width)


@dataclass(frozen=True, eq=False, repr=False)
class IndexType(Type):
    features = ("index",)

    @property
    def width(self) -> int:
        return self.target.index_bits

    @cached_property
    def machine_shape(self) -> Shape:
        return Shape(Kind.INT, self.width)

    def spell(self) -> str:
        return "index"


@dataclass(frozen=True, eq=False, repr=False)
class FloatType(Type):
    width: int
    name: str = ""  # of a format that is not IEEE's binary one, such as "bf16"

    def spell(self) -> str:
        return self.name or f"f{self.width}"

    @cached_property
    def is_modelled(self) -> bool:
        return self.name == "bf16" or (not self.name and self.width in FORMAT_OF_WIDTH)

    @property
    def features(self) -> tuple[str, ...]:
        return "floats", self.text

    @cached_property
    def machine_shape(self) -> Shape:
        return Shape(Kind.BFLOAT if self.name == "bf16" else Kind.FLOAT, self.width)

    @cached_property
    def layout(self) -> Layout:
        return self.target.float_layout(self.width)


class ShapedType(Type):
    """Elements of one type, in some dimensions. A subclass has these attributes."""

    if TYPE_CHECKING:
        keyword: str
        shape: tuple[int | str | None, ...]  # None for a size that is known only at run time
        element: Type

    @property
    def parts(self) -> tuple[Type, ...]:
        return (self.element,)

    def spell(self, suffix: str = "") -> str:
        sizes = "".join(f"{'?' if size is None else size}x" for size in self.shape)
        return f"{self.keyword}<{sizes}{self.element}{suffix}>"


@dataclass(frozen=True, eq=False, repr=False, init=False)
class VectorType(ShapedType):
    """Of fixed sizes, in any rank. Its value is one tuple of lanes, in row-major order."""

    shape: tuple[int, ...]
    element: Type
    keyword = "vector"

    def __init__(self, shape: int | Iterable[int], element: Type) -> None:
        vars(self).update(shape=(shape,) if isinstance(shape, int) else tuple(shape), element=element)

    @property
    def features(self) -> tuple[str, ...]:
        return ("vectors",) if len(self.shape) == 1 else ("vectors", "nd-vectors")

    @cached_property
    def count(self) -> int:
        return math.prod(self.shape)

    @cached_property
    def machine_shape(self) -> Shape:
        return self.element.machine_shape._replace(lanes=self.count)

    @cached_property
    def _row(self) -> tuple[Shape, Layout]:
        """In memory it is an array of vectors of one dimension, which may be padded."""
        lanes = self.shape[-1] if self.shape else 1
        return self.machine_shape._replace(lanes=lanes), self.target.vector_layout(width_of(self) * lanes)

    @cached_property
    def _row_offsets(self) -> range:
        stride = self._row[1].stride
        return range(0, math.prod(self.shape[:-1]) * stride, stride)

    @cached_property
    def layout(self) -> Layout:
        return self._row[1]._replace(size=self._row_offsets.stop) if self.shape[1:] else self._row[1]

    def filled(self, fill: Fill) -> Any:
        return (self.element.filled(fill),) * self.count

    def loader(self, memory: Memory, align: int = 1) -> Callable[[Scalar], Any]:
        if not self.shape[1:]:
            return super().loader(memory, align)
        load = memory.loader(self._row[0])

        def load_rows(pointer: Scalar) -> tuple[Any, ...]:
            first = memory.checked(pointer, self.layout.size, align, write=False)
            return tuple(lane for offset in self._row_offsets for lane in load(first.moved(offset)))

        return load_rows

    def storer(self, memory: Memory, align: int = 1) -> Callable[[Scalar, Any], None]:
        if not self.shape[1:]:
            return super().storer(memory, align)
        store, length = memory.storer(self._row[0]), self.shape[-1]

        def store_rows(pointer: Scalar, lanes: tuple[Any, ...]) -> None:
            first = memory.checked(pointer, self.layout.size, align, write=True)
            for row, offset in enumerate(self._row_offsets):
                store(first.moved(offset), lanes[row * length : (row + 1) * length])

        return store_rows


@dataclass(frozen=True, eq=False, repr=False)
class ContainerType(ShapedType):
    """A shaped type that no dialect models, such as a sparse tensor."""

    keyword: str
    shape: tuple[int | str | None, ...]  # a string is a dimension as written: "*" or "[4]"
    element: Type
    suffix: str = ""  # what follows the element type, from its comma on
    is_modelled = False

    def spell(self, suffix: str = "") -> str:
        return super().spell(self.suffix)


@dataclass(frozen=True, eq=False, repr=False)
class FunctionType(Type):
    params: tuple[Type, ...]
    results: tuple[Type, ...]

    @property
    def parts(self) -> tuple[Type, ...]:
        return self.params + self.results

    def spell(self) -> str:
        return f"({spell_types(self.params)}) -> {spell_results(self.results)}"


@dataclass(frozen=True, eq=False, repr=False)
class OpaqueType(Type):
    """Any other type, as it was written."""

    spelling: str
    is_modelled = False

    def spell(self) -> str:
        return self.spelling


def spell_types(types: Iterable[Type]) -> str:
    return ", ".join(each.text for each in types)


def spell_results(types: tuple[Type, ...]) -> str:
    is_bare = len(types) == 1 and not isinstance(types[0], FunctionType)
    return types[0].text if is_bare else f"({spell_types(types)})"


I1, I8, I16, I32, I64, I128 = (IntegerType(width) for width in (1, 8, 16, 32, 64, 128))
F16, F32, F64, F128 = (FloatType(width) for width in (16, 32, 64, 128))
BF16 = FloatType(16, "bf16")
INDEX = IndexType()


def element_of(type_: Type) -> Type:
    """What a shaped type holds. Any other type is its own element."""
    return type_.element if isinstance(type_, ShapedType) else type_


def with_element(type_: Type, element: Type) -> Type:
    """The same shape with other elements: the type of a comparison's or a cast's result."""
    changes: dict[str, Any] = {"element": element}
    return replace(type_, **changes) if isinstance(type_, ShapedType) else element


def width_of(type_: Type) -> int:
    """The bits in a scalar, or in each element. Whatever is not a number counts as an address."""
    element = element_of(type_)
    return (
        element.width
        if isinstance(element, IntegerType | FloatType | IndexType)
        else element.target.pointer_bits
    )


def float_format(type_: Type) -> FloatFormat:
    """Of a float that is modelled, or of each element."""
    return format_of(element_of(type_).machine_shape)


def element_count(type_: Type) -> int | None:
    """One for a scalar; None if a dimension is not fixed."""
    shape = type_.shape if isinstance(type_, ShapedType) else ()
    sizes = [size for size in shape if isinstance(size, int)]
    return math.prod(sizes) if len(sizes) == len(shape) else None


def shapes_of(types: Iterable[Type]) -> tuple[Shape, ...] | None:
    """None if any of the types cannot be passed to or from the outside."""
    each = [type_.outside_shapes for type_ in types]
    return None if None in each else tuple(shape for shapes in each for shape in shapes or ())


def to_outside(values: Iterable[Any], types: Iterable[Type]) -> tuple[Value, ...]:
    pairs = zip(values, types, strict=True)
    return tuple(number for value, type_ in pairs for number in type_.to_outside(value))
