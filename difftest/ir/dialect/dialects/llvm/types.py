"""Pointers, aggregates and function types. The value of an aggregate is a tuple, a string's bytes, or a Fill,
which costs nothing however large it is."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any

from difftest.ir.dialect.strings import quote
from difftest.ir.dialect.syntax.type_parser import DIMENSION, TypeParser
from difftest.ir.dialect.types import I8, Fill, OpaqueType, Type, shapes_of, to_outside
from difftest.ir.machine.memory import Memory
from difftest.ir.machine.pointers import Scalar
from difftest.ir.machine.stops import Exhausted
from difftest.ir.target import Layout
from difftest.model.values import Kind, Shape, Value

MAX_MEMBERS = 1 << 20  # of an aggregate that is held in a value
MAX_SHAPES = 1024  # of one that is passed to or from the outside
_KEYWORDS = ("ptr", "array", "struct", "func", "void", "token", "metadata", "label", "ppc_fp128", "target")


@dataclass(frozen=True, eq=False, repr=False)
class PointerType(Type):
    features = ("llvm",)

    @cached_property
    def machine_shape(self) -> Shape:
        return Shape(Kind.ADDRESS, self.target.pointer_bits)

    @cached_property
    def layout(self) -> Layout:
        return self.target.pointer_layout()

    def spell(self) -> str:
        return "!llvm.ptr"


POINTER = PointerType()


class AggregateType(Type):
    features = ("llvm",)

    @property
    def members(self) -> tuple[Type, ...]:
        return self.parts

    def offsets(self) -> Iterator[int]:
        return iter(self.layout.offsets)

    def expanded(self, value: Any) -> tuple[Any, ...]:
        return tuple(member.filled(value) for member in self.members) if type(value) is Fill else tuple(value)

    def filled(self, fill: Fill) -> Any:
        return fill

    @cached_property
    def outside_shapes(self) -> tuple[Shape, ...] | None:
        inner, times = shapes_of(self.parts), self.count if isinstance(self, ArrayType) else 1
        return None if inner is None or max(len(inner), 1) * times > MAX_SHAPES else inner * times

    def from_outside(self, numbers: Iterator[int]) -> Any:
        return tuple(member.from_outside(numbers) for member in self.members)

    def to_outside(self, value: Any) -> list[Value]:
        return list(to_outside(self.expanded(value), self.members))

    def loader(self, memory: Memory, align: int = 1) -> Callable[[Scalar], Any]:
        loaders = {part: part.loader(memory) for part in set(self.parts)}

        def load(pointer: Scalar) -> Any:
            base = memory.checked(pointer, self.layout.size, align, write=False)
            places = zip(self.members, self.offsets(), strict=False)
            return tuple(loaders[member](base.moved(at)) for member, at in places)

        return load

    def storer(self, memory: Memory, align: int = 1) -> Callable[[Scalar, Any], None]:
        return self._storer(memory, align, into_zeros=False)

    def _storer(self, memory: Memory, align: int, *, into_zeros: bool) -> Callable[[Scalar, Any], None]:
        size = self.layout.size
        storers = {it: initialiser(it, memory) if into_zeros else it.storer(memory) for it in set(self.parts)}

        def store(pointer: Scalar, value: Any) -> None:
            base = memory.checked(pointer, size, align, write=True)
            if isinstance(value, bytes):
                memory.write_bytes(base, value)
            elif not isinstance(value, Fill):
                if not into_zeros:
                    memory.forget(base, size)
                for item, member, at in zip(value, self.members, self.offsets(), strict=False):
                    storers[member](base.moved(at), item)
            elif not (into_zeros and value is Fill.ZERO):
                memory.fill(base, I8.filled(value), size)

        return store


def initialiser(type_: Type, memory: Memory) -> Callable[[Scalar, Any], None]:
    """Stores into fresh memory, whose padding stays zero."""
    if isinstance(type_, AggregateType):
        return type_._storer(memory, 1, into_zeros=True)
    return type_.storer(memory)


@dataclass(frozen=True, eq=False, repr=False)
class ArrayType(AggregateType):
    count: int
    element: Type

    @property
    def parts(self) -> tuple[Type, ...]:
        return (self.element,)

    @property
    def members(self) -> tuple[Type, ...]:
        if max(self.count, self.layout.size) > MAX_MEMBERS:
            raise Exhausted("memory")
        return self.parts * self.count

    def offsets(self) -> Iterator[int]:
        return count(0, self.element.layout.stride)

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.element.layout.stride * self.count, self.element.layout.align)

    def spell(self) -> str:
        return f"!llvm.array<{self.count} x {_nested(self.element)}>"


@dataclass(frozen=True, eq=False, repr=False)
class StructType(AggregateType):
    fields: tuple[Type, ...]
    packed: bool = False
    name: str | None = None

    @property
    def parts(self) -> tuple[Type, ...]:
        return self.fields

    @cached_property
    def layout(self) -> Layout:
        return self.target.struct_layout((field.layout for field in self.fields), packed=self.packed)

    def spell(self) -> str:
        name = "" if self.name is None else f"{quote(self.name)}, "
        return f"!llvm.struct<{name}{'packed ' * self.packed}({', '.join(map(_nested, self.fields))})>"


@dataclass(frozen=True, eq=False, repr=False)
class LLVMFunctionType(Type):
    params: tuple[Type, ...]
    results: tuple[Type, ...]  # none for void, or one
    variadic: bool = False
    features = ("llvm",)

    @property
    def parts(self) -> tuple[Type, ...]:
        return self.params + self.results

    def spell(self) -> str:
        params = ", ".join([*map(_nested, self.params), *["..."] * self.variadic])
        return f"!llvm.func<{_nested(self.results[0]) if self.results else 'void'} ({params})>"


def _nested(type_: Type) -> str:
    return type_.text.removeprefix("!llvm.")


def read_type(parser: TypeParser, keyword: str) -> Type:
    start = parser.position
    if read := {"array": _read_array, "struct": _read_struct, "func": _read_function}.get(keyword):
        parser.expect("<")
        parsed = read(parser)
        parser.expect(">")
        return parsed or OpaqueType(f"!llvm.{keyword}{parser.since(start)}")
    if parser.sees("<"):
        return OpaqueType(f"!llvm.{keyword}{parser.with_body(start)}")
    return POINTER if keyword == "ptr" else OpaqueType(f"!llvm.{keyword}")


def _read_member(parser: TypeParser) -> Type:
    keyword = parser.accept_word(_KEYWORDS)
    return parser.nested(lambda: read_type(parser, keyword)) if keyword else parser.type()


def _read_array(parser: TypeParser) -> Type | None:
    length = parser.match(DIMENSION)
    if not length or not length[1].isdigit():
        raise parser.expected("an array's length")
    return ArrayType(int(length[1]), _read_member(parser))


def _read_struct(parser: TypeParser) -> Type | None:
    name = parser.string() if parser.sees('"') else None
    if name is not None and (not parser.accept(",") or parser.accept("opaque")):
        return None
    packed = parser.accept("packed")
    return StructType(tuple(parser.enclosed("(", lambda: _read_member(parser))), packed, name)


def _read_function(parser: TypeParser) -> Type | None:
    results = () if parser.accept("void") else (_read_member(parser),)
    params = parser.enclosed("(", lambda: None if parser.accept("...") else _read_member(parser))
    if None in params[:-1]:
        raise parser.error("'...' must come last")
    return LLVMFunctionType(tuple(filter(None, params)), results, None in params)
