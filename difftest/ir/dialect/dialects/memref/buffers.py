"""Where buffers come from, and their end: the heap, the stack and globals."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

from difftest.ir.dialect.attributes import UNIT, DenseAttr, OpaqueAttr
from difftest.ir.dialect.constraints import ANY, ANY_MEMREF, MEMREF
from difftest.ir.dialect.core import Operation, Value, types_of
from difftest.ir.dialect.declaration import (
    OpDefinition,
    Symbols,
    Variadic,
    Violation,
    require,
)
from difftest.ir.dialect.dialects.common import (
    ALIGNMENT,
    check_alignment,
    handing_back,
    require_modelled,
)
from difftest.ir.dialect.dialects.func import VISIBILITIES
from difftest.ir.dialect.dialects.memref.layouts import laid_out, memref_of
from difftest.ir.dialect.dialects.regions import check_region, parse_results, spell_results
from difftest.ir.dialect.dialects.slices import check_dynamic_sizes, check_same_elements, completed
from difftest.ir.dialect.interpreter.control import Planner, Run, giving_back
from difftest.ir.dialect.interpreter.instance import Instance, Registers, Step
from difftest.ir.dialect.interpreter.variables import Variable
from difftest.ir.dialect.interpreter.views import buffer_of, indices_of
from difftest.ir.dialect.properties import (
    SEGMENTS,
    Marker,
    Property,
    StringProperty,
    SymbolName,
    SymbolReference,
    TypeProperty,
)
from difftest.ir.dialect.shaped import Buffer, MemRefType, TensorType
from difftest.ir.dialect.syntax.formats import Directive, Draft, Format, Syntax
from difftest.ir.dialect.syntax.parser import Parser, Parsing
from difftest.ir.dialect.syntax.printer import Printer, Printing
from difftest.ir.dialect.traits import CONSTANT, PURE, SINGLE_BLOCK, SYMBOL
from difftest.ir.dialect.types import (
    INDEX,
    ShapedType,
    Type,
    element_count,
    element_of,
)
from difftest.ir.libc import heap
from difftest.ir.machine.pointers import Pointer
from difftest.ir.machine.sites import Function
from difftest.ir.machine.stops import Undefined
from difftest.model.errors import UnsupportedError

_SCOPE_RETURN = "memref.alloca_scope.return"


def new_buffer(
    instance: Instance, type_: Type, sizes: tuple[int, ...], align: int = 1, *, on_stack: bool = False
) -> Buffer:
    if any(size < 0 for size in sizes):
        raise Undefined("allocation of a negative size")
    element, (offset, strides, span) = element_of(type_).layout, laid_out(type_, sizes)
    allocate = instance.allocate_on_stack if on_stack else partial(heap.allocate, instance.libc)
    return Buffer(allocate(span * element.stride, max(align, element.align)), offset, sizes, strides)


def _allocating(operation: Operation, instance: Instance) -> Function:
    type_, align = memref_of(operation.result), operation["alignment"] or 1
    if operation.definition.groups(operation)["symbols"]:
        raise UnsupportedError(f"{operation.name} with a layout that has symbols")

    def allocate(*dynamic: Any) -> Buffer:
        sizes = completed(type_.shape, iter(indices_of(instance, dynamic, "allocation sized by")))
        return new_buffer(instance, type_, sizes, align, on_stack=operation.name == "memref.alloca")

    return allocate


def _reallocating(operation: Operation, instance: Instance) -> Function:
    type_ = memref_of(operation.result)

    def reallocate(memref: object, *dynamic: Any) -> Buffer:
        old, sizes = buffer_of(memref), completed(type_.shape, iter(indices_of(instance, dynamic)))
        new = new_buffer(instance, type_, sizes, operation["alignment"] or 1)
        instance.libc.copy(new.base, old.base, min(*old.sizes, *sizes) * type_.element.layout.stride)
        instance.memory.free(old.base)
        return new

    return reallocate


def _global_buffer(operation: Operation, instance: Instance) -> Function:
    sizes = tuple(size or 0 for size in memref_of(operation.result).shape)
    return lambda: Buffer.dense(instance.address_of(operation["name"]), sizes)


def _variable(symbol: Operation) -> Variable | None:
    type_, initial = symbol["type"], symbol["initial_value"]
    if initial is None:
        return None
    require_modelled(type_)
    if type_.given_layout:
        raise UnsupportedError("a global with a layout")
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


def _verify_allocation(operation: Operation, symbols: Symbols) -> None:
    check_dynamic_sizes(operation.definition.groups(operation)["sizes"], operation.result)
    check_alignment(operation)


def _verify_reallocation(operation: Operation, symbols: Symbols) -> None:
    _verify_allocation(operation, symbols)
    check_same_elements(operation)
    for type_ in map(memref_of, (operation.operands[0], operation.result)):
        require(len(type_.shape) == 1 and not type_.given_layout, "needs one dimension, with no layout")


def _tensor_like(type_: Type) -> TensorType:
    if not isinstance(type_, ShapedType):
        raise Violation("the type must be a memref")
    return TensorType(tuple(size if isinstance(size, int) else None for size in type_.shape), type_.element)


def _verify_global(operation: Operation, symbols: Symbols) -> None:
    type_, initial = operation["type"], operation["initial_value"]
    require(
        isinstance(type_, MemRefType) and element_count(type_) is not None, "needs a memref of a fixed shape"
    )
    is_elements = (
        isinstance(initial, DenseAttr | OpaqueAttr) and str(initial.type) == _tensor_like(type_).text
    )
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
        operands={"sizes": Variadic(INDEX), "symbols": Variadic(INDEX)},
        results={"memref": MEMREF},
        properties=[ALIGNMENT, SEGMENTS],
        syntax=Format("( $sizes ) (? [ $symbols ] ?) attr-dict : type($memref)"),
        verify=_verify_allocation,
        meaning=_allocating,
    )


OPERATIONS = [
    _allocation("memref.alloc"),
    _allocation("memref.alloca"),
    OpDefinition(
        "memref.realloc",
        operands={"source": MEMREF, "sizes": Variadic(INDEX, most=1)},
        results={"result": MEMREF},
        properties=[ALIGNMENT],
        syntax=Format("$source (? ( $sizes ) ?) attr-dict : type($source) to type($result)"),
        verify=_verify_reallocation,
        meaning=_reallocating,
    ),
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
        operands={"memref": ANY_MEMREF},
        syntax=Format("$memref attr-dict : type($memref)"),
        meaning=lambda op, instance: lambda memref: instance.memory.free(buffer_of(memref).base),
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
