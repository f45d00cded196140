"""Raw pointers, and aggregates."""

from collections.abc import Iterator, Sequence
from typing import Any

from difftest.ir.dialect.attributes import Attribute
from difftest.ir.dialect.constraints import INTEGER, INTEGERS
from difftest.ir.dialect.core import Operation
from difftest.ir.dialect.declaration import Computed, Like, OpDefinition, Variadic, Violation, require
from difftest.ir.dialect.dialects.common import (
    ALIGNMENT,
    check_alignment,
    mixed_indices,
    require_modelled,
)
from difftest.ir.dialect.dialects.llvm.shared import FIRST_CLASS, POINTERS
from difftest.ir.dialect.dialects.llvm.types import (
    POINTER,
    AggregateType,
    ArrayType,
    StructType,
)
from difftest.ir.dialect.interpreter.instance import Instance, variadic_slot
from difftest.ir.dialect.properties import Choice, Flag, FlagSet, IntegersProperty, TypeProperty
from difftest.ir.dialect.syntax.attribute_parser import AttributeParser
from difftest.ir.dialect.syntax.formats import Directive, Draft, Format
from difftest.ir.dialect.syntax.parser import Parser
from difftest.ir.dialect.traits import PURE
from difftest.ir.dialect.types import I32, Fill, Type, VectorType, width_of
from difftest.ir.machine.instructions import AddressTerm, getelementptr
from difftest.ir.machine.sites import Function
from difftest.ir.machine.varargs import next_argument
from difftest.ir.numerics.integers import wrap

DYNAMIC_INDEX = -(1 << 31)  # in `rawConstantIndices`, where an operand gives the index

_INDICES = IntegersProperty("rawConstantIndices", I32)
_VOLATILE = Flag("volatile_", "volatile")
_ORDERING = Choice(
    "ordering",
    ("not_atomic", "unordered", "monotonic", "", "acquire", "release", "acq_rel", "seq_cst"),
    default="not_atomic",
)
_ATOMIC = "(? atomic $ordering ?)"


class _NoWrapFlags(FlagSet):
    """`inbounds|nuw`. In the generic form inbounds also sets the bit of nusw, which it implies."""

    def encode(self, value: Sequence[str], operation: Operation) -> Attribute:
        return super().encode(list({*value, "nusw"}) if "inbounds" in value else value, operation)

    def decode(self, attribute: Attribute) -> Sequence[str]:
        flags = super().decode(attribute)
        return [flag for flag in flags if flag != "nusw" or "inbounds" not in flags]

    def parse(self, parser: AttributeParser) -> Sequence[str] | None:
        flags = []
        while flag := parser.accept_word(self.words):
            flags.append(flag)
            parser.accept("|")
        return flags or None

    def spell(self, value: Sequence[str]) -> str:
        return "|".join(flag for flag in value if flag != "nusw" or "inbounds" not in value)


def address_steps(operation: Operation) -> Iterator[tuple[int | None, int]]:
    """For each index of a getelementptr: its constant, or None for the next operand; and its stride."""
    indices = operation["rawConstantIndices"]
    type_: Type = ArrayType(0, operation["elem_type"])
    for index in indices:
        if isinstance(type_, StructType):
            require(0 <= index < len(type_.fields), "a struct needs a constant index of one of its fields")
            yield type_.layout.offsets[index], 1
            type_ = type_.fields[index]
        elif isinstance(type_, ArrayType | VectorType):
            type_ = type_.element
            yield None if index == DYNAMIC_INDEX else index, type_.layout.stride
        else:
            raise Violation(f"cannot index into {type_}")


def _verify_address(operation: Operation, symbols: object) -> None:
    dynamic = sum(index is None for index, _ in address_steps(operation))
    require(dynamic == len(operation.operands) - 1, f"needs {dynamic} operands for its indices")


def _address_type(operation: Operation) -> Type:
    counts = [value.type.count for value in operation.operands if isinstance(value.type, VectorType)]
    require(len(set(counts)) <= 1, "its vectors must be equally long")
    return VectorType(counts[0], POINTER) if counts else POINTER


def _addressing(operation: Operation, _: object) -> Function:
    require_modelled(operation["elem_type"])
    bits = operation.result.type.target.pointer().index_bits
    dynamic = enumerate(width_of(value.type) for value in operation.operands[1:])
    terms = [
        AddressTerm(stride, *next(dynamic))
        if index is None
        else AddressTerm(stride, None, bits, wrap(index, bits))
        for index, stride in address_steps(operation)
        if index != 0
    ]
    return getelementptr(terms, operation.flags, operation.result.type.machine_shape.lanes)


def _allocating(operation: Operation, instance: Instance) -> Function:
    require_modelled(type_ := operation["elem_type"])
    size, align, decide = type_.layout.stride, _alignment(operation, type_), instance.memory.decide
    return lambda count: instance.allocate_on_stack(size * decide(count, "allocation sized by"), align)


def _alignment(operation: Operation, type_: Type) -> int:
    return int(operation["alignment"] or type_.layout.align)


def _loading(operation: Operation, instance: Instance) -> Function:
    return operation.result.type.loader(instance.memory, _alignment(operation, operation.result.type))


def _storing(operation: Operation, instance: Instance) -> Function:
    type_ = operation.operands[0].type
    store = type_.storer(instance.memory, _alignment(operation, type_))
    return lambda value, pointer: store(pointer, value)


def _reading_variadic(operation: Operation, instance: Instance) -> Function:
    slot, load = variadic_slot(operation.result.type), operation.result.type.loader(instance.memory)
    return lambda va_list: load(next_argument(instance.memory, va_list, slot))


def _types_along(container: Type, position: Sequence[int]) -> list[Type]:
    """The container's type, then that of each member on the way."""
    path = [container]
    require(position, "needs a position")
    for index in position:
        type_ = path[-1]
        if isinstance(type_, StructType) and 0 <= index < len(type_.fields):
            path.append(type_.fields[index])
        elif isinstance(type_, ArrayType) and 0 <= index < type_.count:
            path.append(type_.element)
        else:
            raise Violation(f"{type_} has no member {index}")
    return path


def _member_type(operation: Operation) -> Type:
    return _types_along(operation.operands[0].type, operation["position"])[-1]


def _extracting(operation: Operation, _: object) -> Function:
    position = operation["position"]
    steps = list(zip(position, _types_along(operation.operands[0].type, position)[1:], strict=True))

    def extract(value: Any) -> Any:
        for index, type_ in steps:
            value = type_.filled(value) if isinstance(value, Fill) else value[index]
        return value

    return extract


def _inserting(operation: Operation, _: object) -> Function:
    position = operation["position"]
    steps = list(zip(position, _types_along(operation.result.type, position), strict=False))

    def insert(container: Any, value: Any) -> Any:
        levels = []
        for index, type_ in steps:
            assert isinstance(type_, AggregateType)
            levels.append(type_.expanded(container))
            container = levels[-1][index]
        for index, level in zip(reversed(position), reversed(levels), strict=True):
            value = (*level[:index], value, *level[index + 1 :])
        return value

    return insert


def _parse_container_type(parser: Parser, draft: Draft) -> bool:
    container = parser.type()
    draft.types |= {
        "container": [container],
        "value": _types_along(container, draft.operation["position"])[-1:],
    }
    return True


OPERATIONS = [
    OpDefinition(
        "llvm.alloca",
        operands={"count": INTEGER},
        results={"result": POINTER},
        properties=[TypeProperty("elem_type"), ALIGNMENT],
        syntax=Format("$count x $elem_type attr-dict : signature"),
        verify=check_alignment,
        meaning=_allocating,
    ),
    OpDefinition(
        "llvm.load",
        operands={"address": POINTER},
        results={"result": FIRST_CLASS},
        properties=[ALIGNMENT, _VOLATILE, _ORDERING],
        syntax=Format(f"$volatile_ $address {_ATOMIC} attr-dict : type($address) -> type($result)"),
        verify=check_alignment,
        meaning=_loading,
    ),
    OpDefinition(
        "llvm.store",
        operands={"value": FIRST_CLASS, "address": POINTER},
        properties=[ALIGNMENT, _VOLATILE, _ORDERING],
        syntax=Format(f"$volatile_ $value , $address {_ATOMIC} attr-dict : type($value) , type($address)"),
        verify=check_alignment,
        meaning=_storing,
    ),
    OpDefinition(
        "llvm.getelementptr",
        operands={"base": POINTERS, "indices": Variadic(INTEGERS)},
        results={"result": Computed(_address_type)},
        properties=[
            TypeProperty("elem_type"),
            _INDICES,
            _NoWrapFlags("noWrapFlags", words=("inbounds", "nusw", "nuw")),
        ],
        traits=[PURE],
        syntax=Format(
            "$noWrapFlags $base indices attr-dict : signature , $elem_type",
            indices=mixed_indices(_INDICES, "indices", DYNAMIC_INDEX),
        ),
        verify=_verify_address,
        meaning=_addressing,
    ),
    OpDefinition(
        "llvm.va_arg",
        operands={"list": POINTER},
        results={"result": FIRST_CLASS},
        syntax=Format("$list attr-dict : signature"),
        meaning=_reading_variadic,
    ),
    OpDefinition(
        "llvm.extractvalue",
        operands={"container": FIRST_CLASS},
        results={"value": Computed(_member_type)},
        properties=[IntegersProperty("position")],
        traits=[PURE],
        syntax=Format("$container $position attr-dict : type($container)"),
        meaning=_extracting,
    ),
    OpDefinition(
        "llvm.insertvalue",
        operands={"container": FIRST_CLASS, "value": Computed(_member_type)},
        results={"result": Like("container")},
        properties=[IntegersProperty("position")],
        traits=[PURE],
        syntax=Format(
            "$value , $container $position attr-dict : container",
            container=Directive(_parse_container_type, lambda _, op, groups: op.result.type.text),
        ),
        meaning=_inserting,
    ),
]
