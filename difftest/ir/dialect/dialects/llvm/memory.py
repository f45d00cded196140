"""Raw pointers, and aggregates."""

from collections.abc import Iterator, Sequence
from typing import Any

from difftest.ir.dialect.attributes import Attribute
from difftest.ir.dialect.constraints import INTEGER, INTEGERS
from difftest.ir.dialect.core import Operation
from difftest.ir.dialect.declaration import Computed, Like, OpDefinition, Variadic, Violation, require
from difftest.ir.dialect.dialects.arith import cast
from difftest.ir.dialect.dialects.common import (
    ALIGNMENT,
    Function,
    check_alignment,
    elementwise,
    mixed_indices,
    operand_width,
    result_width,
)
from difftest.ir.dialect.dialects.llvm.shared import FIRST_CLASS, POINTERS
from difftest.ir.dialect.interpreter.data import loader, member, members, storer
from difftest.ir.dialect.interpreter.instance import Instance
from difftest.ir.dialect.layout import layout_of
from difftest.ir.dialect.properties import Choice, Flag, FlagSet, IntegersProperty, TypeProperty
from difftest.ir.dialect.syntax.attribute_parser import AttributeParser
from difftest.ir.dialect.syntax.formats import Directive, Draft, Format
from difftest.ir.dialect.syntax.parser import Parser
from difftest.ir.dialect.traits import PURE
from difftest.ir.dialect.types import I32, POINTER, ArrayType, StructType, Type, VectorType, width_of
from difftest.ir.machine.casts import cast_operation
from difftest.ir.machine.pointers import advance, pointer_to_integer
from difftest.model.errors import UnsupportedError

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
            yield layout_of(type_).offsets[index], 1
            type_ = type_.fields[index]
        elif isinstance(type_, ArrayType | VectorType):
            type_ = type_.element
            yield None if index == DYNAMIC_INDEX else index, layout_of(type_).stride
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
    if not operation["elem_type"].is_modelled:
        raise UnsupportedError("a type that is not modelled", operation["elem_type"].text)
    flags, widths = operation.flags, iter([width_of(value.type) for value in operation.operands[1:]])
    steps = [
        (None, next(widths), stride) if index is None else (index % 2**64, 64, stride)
        for index, stride in address_steps(operation)
        if index != 0
    ]

    def address(pointer: Any, *indices: Any) -> Any:
        given = iter(indices)
        for constant, width, stride in steps:
            index = next(given) if constant is None else constant
            if width > 64:
                index, width = cast_operation("trunc", width, 64)(index), 64
            pointer = advance(pointer, index, width, stride, flags)
        return pointer

    if not isinstance(type_ := operation.result.type, VectorType):
        return address
    return lambda *operands: tuple(
        map(address, *(each if type(each) is tuple else (each,) * type_.count for each in operands))
    )


def _allocating(operation: Operation, instance: Instance) -> Function:
    if not operation["elem_type"].is_modelled:
        raise UnsupportedError("a type that is not modelled", operation["elem_type"].text)
    layout = layout_of(operation["elem_type"])
    size, align = layout.stride, operation["alignment"] or layout.align
    return lambda count: instance.allocate_on_stack(
        size * instance.memory.decide(count, "allocation sized by"), align
    )


def _loading(operation: Operation, instance: Instance) -> Function:
    type_ = operation.result.type
    load, align = loader(type_, instance.memory), operation["alignment"] or layout_of(type_).align
    return lambda pointer: load(pointer, align)


def _storing(operation: Operation, instance: Instance) -> Function:
    type_ = operation.operands[0].type
    store, align = storer(type_, instance.memory), operation["alignment"] or layout_of(type_).align
    return lambda value, pointer: store(pointer, value, align)


def _to_integer(operation: Operation) -> Function:
    width = result_width(operation)
    return lambda pointer: pointer_to_integer(pointer, width)


def _to_pointer(operation: Operation, instance: Instance) -> Function:
    width, convert = operand_width(operation), instance.memory.integer_to_pointer
    resize = cast_operation("zext" if width < 64 else "trunc", width, 64)
    scalar = convert if width == 64 else lambda number: convert(resize(number))
    return elementwise(lambda _: scalar)(operation, instance)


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
            value = member(value, index, type_)
        return value

    return extract


def _inserting(operation: Operation, _: object) -> Function:
    position = operation["position"]
    steps = list(zip(position, _types_along(operation.result.type, position), strict=False))

    def insert(container: Any, value: Any) -> Any:
        levels = []
        for index, type_ in steps:
            levels.append(members(container, type_))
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
    cast("llvm.ptrtoint", POINTERS, INTEGERS, elementwise(_to_integer)),
    cast("llvm.inttoptr", INTEGERS, POINTERS, _to_pointer),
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
