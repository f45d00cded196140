"""Buffers that know their shape. An index outside its dimension is undefined."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from difftest.ir.dialect.attributes import UNIT, DenseAttr, OpaqueAttr
from difftest.ir.dialect.constraints import ANY
from difftest.ir.dialect.core import Operation, Value, types_of
from difftest.ir.dialect.declaration import (
    Constraint,
    Dialect,
    Like,
    OpDefinition,
    Symbols,
    TypeRule,
    Variadic,
    Violation,
    require,
)
from difftest.ir.dialect.dialects.arith import cast
from difftest.ir.dialect.dialects.common import (
    ALIGNMENT,
    as_vector,
    check_alignment,
    for_modelled_types,
    handing_back,
    require_modelled,
)
from difftest.ir.dialect.dialects.func import VISIBILITIES
from difftest.ir.dialect.dialects.scf import check_region, parse_results, spell_results
from difftest.ir.dialect.interpreter.control import Planner, Run, giving_back
from difftest.ir.dialect.interpreter.instance import Instance, Registers, Step
from difftest.ir.dialect.interpreter.variables import Variable
from difftest.ir.dialect.properties import (
    IntegerProperty,
    Marker,
    Property,
    StringProperty,
    SymbolName,
    SymbolReference,
    TypeProperty,
)
from difftest.ir.dialect.syntax.formats import Directive, Draft, Format, Syntax
from difftest.ir.dialect.syntax.parser import Parser, Parsing
from difftest.ir.dialect.syntax.printer import Printer, Printing
from difftest.ir.dialect.syntax.type_parser import TypeParser
from difftest.ir.dialect.traits import CONSTANT, PURE, SINGLE_BLOCK, SYMBOL
from difftest.ir.dialect.types import (
    I1,
    INDEX,
    ContainerType,
    ShapedType,
    Type,
    element_count,
    element_of,
    width_of,
)
from difftest.ir.libc import heap
from difftest.ir.machine.allocations import Allocation
from difftest.ir.machine.pointers import Pointer
from difftest.ir.machine.sites import Function
from difftest.ir.machine.stops import Undefined
from difftest.ir.machine.values import Undef, poison
from difftest.ir.numerics.integers import sign_bit
from difftest.model.errors import UnsupportedError

_SCOPE_RETURN = "memref.alloca_scope.return"


@dataclass(frozen=True, eq=False, repr=False)
class MemRefType(ShapedType):
    """A dense buffer in row-major order. One with a layout or a memory space is a ContainerType."""

    shape: tuple[int | None, ...]
    element: Type
    keyword = "memref"
    features = ("memref",)


MEMREF = Constraint("a memref", lambda type_: isinstance(type_, MemRefType))


def _read_type(parser: TypeParser, keyword: str) -> Type:
    shape, element, suffix = parser.shaped()
    sizes = tuple(size for size in shape if not isinstance(size, str))
    is_plain = sizes == shape and not suffix
    return MemRefType(sizes, element) if is_plain else ContainerType(keyword, shape, element, suffix)


class Buffer(NamedTuple):
    """The value of a memref."""

    allocation: Allocation
    sizes: tuple[int, ...]


def buffer_of(memref: object) -> Buffer:
    if not isinstance(memref, Buffer):
        raise Undefined("use of a poison memref")
    return memref


def memref_of(value: Value) -> MemRefType:
    assert isinstance(value.type, MemRefType)
    return value.type


def _accessed(access: Operation) -> tuple[MemRefType, Type]:
    """The memref's type, and that of what is loaded or stored."""
    is_store = not access.results
    return memref_of(access.operands[is_store]), (access.operands if is_store else access.results)[0].type


def _verify_access(operation: Operation, symbols: Symbols) -> None:
    (memref, moved), count = _accessed(operation), len(operation.operands) - 1 - (not operation.results)
    require(memref.element in (moved, element_of(moved)), "the element types must match")
    require(count == len(memref.shape), f"needs {len(memref.shape)} indices, but has {count}")


def _poison_if_unset(value: Any, width: int) -> Any:
    """MLIR's mem2reg makes it so."""
    if isinstance(value, tuple):
        return tuple(_poison_if_unset(lane, width) for lane in value)
    return poison(width) if type(value) is Undef else value


def _accessing(operation: Operation, instance: Instance) -> Function:
    """A vector of elements must lie within the innermost dimension."""
    (type_, moved), memory = _accessed(operation), instance.memory
    stride, count = type_.element.layout.stride, 1 if moved is type_.element else as_vector(moved).count
    if moved is not type_.element and stride * 8 != width_of(moved):
        raise UnsupportedError(f"{operation.name} of elements that are padded in memory")

    def locate(memref: object, indices: Sequence[Any]) -> Pointer:
        allocation, sizes = memref if type(memref) is Buffer else buffer_of(memref)
        position = index = 0
        for given, size in zip(indices, sizes, strict=True):
            index = given if type(given) is int else memory.decide(given, "indexing by")
            if index >= size:
                raise Undefined("index out of bounds")
            position = position * size + index
        if count > 1 and (not sizes or index + count > sizes[-1]):
            raise Undefined("index out of bounds")
        return Pointer(allocation, position * stride)

    if operation.results:
        load = moved.loader(memory, operation["alignment"] or 1)

        def load_at(memref: object, *indices: Any) -> Any:
            value = load(locate(memref, indices))
            is_plain = type(value) is int or not moved.machine_shape.bits
            return value if is_plain else _poison_if_unset(value, width_of(moved))

        return load_at
    store = moved.storer(memory, operation["alignment"] or 1)
    return lambda value, memref, *indices: store(locate(memref, indices), value)


def load_and_store(dialect: str, moved: TypeRule, types: str) -> list[OpDefinition]:
    place: dict[str, TypeRule | Variadic] = {"memref": MEMREF, "indices": Variadic(INDEX)}
    words = f"$memref [ $indices ] attr-dict : {types}"
    access = partial(
        OpDefinition,
        properties=(ALIGNMENT, IntegerProperty("nontemporal", I1, default=0)),
        verify=_verify_access,
        meaning=_accessing,
    )
    return [
        access(f"{dialect}.load", place, {"value": moved}, syntax=Format(words)),
        access(f"{dialect}.store", {"value": moved, **place}, syntax=Format(f"$value , {words}")),
    ]


def _allocating(operation: Operation, instance: Instance) -> Function:
    type_, memory = memref_of(operation.result), instance.memory
    element = type_.element.layout
    align = max(operation["alignment"] or 1, element.align)

    def allocate(*dynamic: Any) -> Buffer:
        given = (memory.decide(size, "allocation sized by") for size in dynamic)
        sizes = tuple(next(given) if size is None else size for size in type_.shape)
        if any(size & sign_bit(memory.target.index_bits) for size in sizes):
            raise Undefined("allocation of a negative size")
        total = math.prod(sizes) * element.stride
        if operation.name == "memref.alloca":
            return Buffer(instance.allocate_on_stack(total, align).allocation, sizes)
        return Buffer(heap.allocate(instance.libc, total, align).allocation, sizes)

    return allocate


def _copying(operation: Operation, instance: Instance) -> Function:
    def copy(source: object, target: object) -> None:
        old, new = buffer_of(source), buffer_of(target)
        if old.sizes != new.sizes:
            raise Undefined("copy between different shapes")
        instance.libc.copy(Pointer(new.allocation), Pointer(old.allocation), old.allocation.size)

    return copy


def _measuring(operation: Operation, instance: Instance) -> Function:
    def dimension(memref: object, index: Any) -> Any:
        if not isinstance(memref, Buffer):
            return poison(width_of(operation.result.type))
        position = instance.memory.decide(index, "indexing by")
        if position >= len(memref.sizes):
            raise Undefined("dimension out of bounds")
        return memref.sizes[position]

    return dimension


def _casting(operation: Operation, instance: Instance) -> Function:
    shape = memref_of(operation.result).shape

    def checked(memref: object) -> object:
        if isinstance(memref, Buffer) and not _are_compatible(memref.sizes, shape):
            raise Undefined("cast to a different shape")
        return memref

    return checked


def _global_buffer(operation: Operation, instance: Instance) -> Function:
    sizes = tuple(size or 0 for size in memref_of(operation.result).shape)
    return lambda: Buffer(instance.address_of(operation["name"]).allocation, sizes)


def _variable(symbol: Operation) -> Variable | None:
    type_, initial = symbol["type"], symbol["initial_value"]
    if initial is None:
        return None
    require_modelled(type_)
    stride = type_.element.layout.stride
    size, align = stride * math.prod(type_.shape), symbol["alignment"] or type_.element.layout.align

    def initialise(instance: Instance, address: Pointer) -> None:
        if initial == UNIT:
            instance.memory.forget(address, size)
        elif not isinstance(initial, DenseAttr):
            raise UnsupportedError("a constant of this kind", str(initial)[:40])
        elif size and any(initial.elements):
            store, done = type_.element.storer(instance.memory), len(initial.elements) * stride
            for index, bits in enumerate(initial.elements):
                store(address.moved(index * stride), bits)
            while done < size:  # one value for all
                instance.memory.copy(address.moved(done), address, min(done, size - done))
                done *= 2

    return Variable(size, 0, align, symbol["constant"], initialise)


def _are_compatible(one: Sequence[int | None], other: Sequence[int | None]) -> bool:
    return len(one) == len(other) and all(
        None in pair or pair[0] == pair[1] for pair in zip(one, other, strict=True)
    )


def _verify_compatible(operation: Operation, symbols: Symbols) -> None:
    one, other = map(memref_of, operation.operands + operation.results)
    require(
        one.element is other.element and _are_compatible(one.shape, other.shape),
        "the two types are not compatible",
    )


def _verify_allocation(operation: Operation, symbols: Symbols) -> None:
    dynamic = memref_of(operation.result).shape.count(None)
    require(len(operation.operands) == dynamic, f"needs {dynamic} sizes, but has {len(operation.operands)}")
    check_alignment(operation)


def _tensor_like(type_: Type) -> ContainerType:
    if not isinstance(type_, ShapedType):
        raise Violation("the type must be a memref")
    return ContainerType("tensor", type_.shape, type_.element)


def _verify_global(operation: Operation, symbols: Symbols) -> None:
    type_, initial = operation["type"], operation["initial_value"]
    require(
        isinstance(type_, MemRefType) and element_count(type_) is not None, "needs a memref of a fixed shape"
    )
    is_elements = isinstance(initial, DenseAttr | OpaqueAttr) and initial.type is _tensor_like(type_)
    require(is_elements or initial in (None, UNIT), f"the initial value must be a {_tensor_like(type_)}")
    require(operation["sym_visibility"] in (None, *VISIBILITIES), "has an unknown visibility")
    check_alignment(operation)


def _verify_get_global(operation: Operation, symbols: Symbols) -> None:
    type_ = symbols.find(operation["name"], "memref.global").properties.get("type")
    require(operation.result.type is type_, f"the result must have the global's type, {type_}")


def _parse_initial_value(parser: Parser, draft: Draft) -> bool:
    properties = draft.operation.properties
    if not parser.accept("="):
        return False
    start = parser.position
    if parser.accept("uninitialized"):
        properties["initial_value"] = UNIT
    elif parser.accept("dense"):
        properties["initial_value"] = parser.dense(
            parser.dense_elements(start), _tensor_like(properties["type"])
        )
    else:
        raise UnsupportedError("memref.global with such a value", parser.place())
    return True


class _ScopeSyntax(Syntax):
    def parse(self, parser: Parser, operation: Operation) -> Parsing:
        parse_results(parser, operation)
        yield parser.region(operation.add_region(), terminator=_SCOPE_RETURN)
        parser.attributes(operation)

    def print(self, printer: Printer, operation: Operation) -> Printing:
        yield spell_results(operation) + " "
        yield printer.region(operation.regions[0], terminator=_SCOPE_RETURN)
        yield printer.attributes(operation)


def _scoping(scope: Operation, planner: Planner) -> Step:
    """What the region puts on the stack ends with it."""
    instance, (region,) = planner.instance, scope.regions

    def enter(registers: Registers) -> Run:
        registers[scope] = instance.save_stack()
        return planner.entry(region.entry)

    def leaving(values: Sequence[Value]) -> Step:
        go_on = planner.leave(scope, values)

        def leave(registers: Registers) -> Any:
            instance.restore_stack(registers[scope])
            return go_on(registers)

        return leave

    planner.exits[region] = leaving
    return enter


def _never(operation: Operation) -> bool:
    """xDSL reads these operations only in the generic form."""
    return False


class _Visibility(StringProperty):
    """Is always written, since xDSL has no default for it."""

    def read(self, operation: Operation) -> object:
        return operation[self.name] or "public"


def _allocation(name: str) -> OpDefinition:
    return OpDefinition(
        name,
        operands={"sizes": Variadic(INDEX)},
        results={"memref": MEMREF},
        properties=[ALIGNMENT],
        syntax=Format("( $sizes ) attr-dict : type($memref)"),
        verify=_verify_allocation,
        meaning=_allocating,
        segments=lambda op: {"operandSegmentSizes": (len(op.operands), 0)},
    )


_OPERATIONS = [
    _allocation("memref.alloc"),
    _allocation("memref.alloca"),
    OpDefinition(
        "memref.alloca_scope",
        results={"results": Variadic(ANY)},
        traits=[SINGLE_BLOCK],
        regions=1,
        syntax=_ScopeSyntax(),
        verify=lambda op, _: check_region(op.regions[0], (), types_of(op.results), _SCOPE_RETURN),
        control=_scoping,
    ),
    handing_back(_SCOPE_RETURN, giving_back, "memref.alloca_scope"),
    OpDefinition(
        "memref.dealloc",
        operands={"memref": MEMREF},
        syntax=Format("$memref attr-dict : type($memref)"),
        meaning=lambda op, instance: (
            lambda memref: instance.memory.free(Pointer(buffer_of(memref).allocation))
        ),
    ),
    *load_and_store("memref", Like("memref", element_of), "type($memref)"),
    OpDefinition(
        "memref.copy",
        operands={"source": MEMREF, "target": MEMREF},
        syntax=Format("$source , $target attr-dict : type($source) to type($target)", printed_if=_never),
        verify=_verify_compatible,
        meaning=_copying,
    ),
    cast("memref.cast", MEMREF, MEMREF, _casting, _verify_compatible, keeps_shape=False),
    OpDefinition(
        "memref.dim",
        operands={"source": MEMREF, "index": INDEX},
        results={"result": INDEX},
        traits=[PURE],
        syntax=Format("attr-dict $source , $index : type($source)"),
        verify=lambda op, _: require(memref_of(op.operands[0]).shape, "the memref has no dimensions"),
        meaning=_measuring,
    ),
    OpDefinition(
        "memref.global",
        properties=[
            SymbolName("sym_name"),
            _Visibility("sym_visibility", optional=True),
            TypeProperty("type"),
            Property("initial_value", optional=True),  # dense elements; UNIT for none; absent if external
            Marker("constant"),
            ALIGNMENT,
        ],
        traits=[SYMBOL],
        syntax=Format(
            "$sym_visibility $constant $sym_name : $type initial attr-dict",
            printed_if=_never,
            initial=Directive(_parse_initial_value, lambda *_: ""),
        ),
        verify=_verify_global,
        variable=_variable,
    ),
    OpDefinition(
        "memref.get_global",
        results={"result": MEMREF},
        properties=[SymbolReference("name")],
        traits=[PURE, CONSTANT],
        syntax=Format("$name : type($result) attr-dict"),
        verify=_verify_get_global,
        meaning=_global_buffer,
    ),
]
DIALECT = Dialect("memref", for_modelled_types(_OPERATIONS), {"memref": _read_type})
