"""What the operations that slice and reshape have in common, on tensors and on memrefs."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from difftest.ir.dialect.core import Operation, Value
from difftest.ir.dialect.declaration import (
    Constraint,
    Meaning,
    OpDefinition,
    Symbols,
    TypeRule,
    Variadic,
    require,
)
from difftest.ir.dialect.dialects.common import mixed_indices
from difftest.ir.dialect.interpreter.instance import Instance
from difftest.ir.dialect.interpreter.views import indices_of
from difftest.ir.dialect.properties import SEGMENTS, IntegerProperty, IntegersProperty, ListProperty
from difftest.ir.dialect.shaped import Buffer, RankedType, Size, Tensor, may_equal, product
from difftest.ir.dialect.syntax.formats import Directive, Format
from difftest.ir.dialect.traits import PURE
from difftest.ir.dialect.types import INDEX, Fill, Type, element_of
from difftest.ir.machine.sites import Function
from difftest.ir.machine.stops import Undefined

RECENT = "recent-tensors"  # the feature of the operations that MLIR 19 lacks, or writes in another way
DYNAMIC = -(1 << 63)  # in a `static_...` property, where an operand gives the number
Mixed = int | Value
Grouping = tuple[tuple[int, ...], ...]  # for each dimension of the lower rank, those of the higher


def static(name: str) -> IntegersProperty:
    return IntegersProperty(f"static_{name}")


def mixed_list(name: str) -> Directive:
    """`[1, %i]`, from the operands of this name and the property `static_NAME`."""
    return mixed_indices(static(name), name, DYNAMIC)


def mixed(operation: Operation, name: str) -> list[Mixed]:
    values = iter(operation.definition.groups(operation)[name])
    return [next(values) if number == DYNAMIC else number for number in operation[f"static_{name}"]]


def mixed_options(**lists: Sequence[Mixed]) -> dict[str, Any]:
    """Such lists, as `Builder.grouped` takes them."""
    options: dict[str, Any] = {}
    for name, items in lists.items():
        options[name] = [item for item in items if isinstance(item, Value)]
        options[f"static_{name}"] = tuple(DYNAMIC if isinstance(item, Value) else item for item in items)
    return options


def known(items: Sequence[Mixed]) -> tuple[Size, ...]:
    return tuple(item if isinstance(item, int) else None for item in items)


def check_mixed(operation: Operation, name: str, length: int) -> tuple[Size, ...]:
    numbers, values = operation[f"static_{name}"], operation.definition.groups(operation)[name]
    require(len(numbers) == length, f"needs {length} {name}, but has {len(numbers)}")
    require(numbers.count(DYNAMIC) == len(values), f"the dynamic {name} do not fit the static ones")
    return known(mixed(operation, name))


def completed(numbers: Sequence[Size], dynamic: Iterator[int]) -> tuple[int, ...]:
    """A shape or a `static_...` property, with the numbers that are known only at run time."""
    return tuple([next(dynamic) if number is None or number == DYNAMIC else number for number in numbers])


def ranked(value: Value) -> RankedType:
    assert isinstance(value.type, RankedType)
    return value.type


def check_sizes(sizes: Sequence[int], type_: Type) -> None:
    """At run time, against what a type says."""
    if isinstance(type_, RankedType) and not may_equal(sizes, type_.shape):
        raise Undefined("a shape that differs from its type's")


def check_same_elements(operation: Operation, *values: Value) -> None:
    values = values or (operation.operands[0], operation.result)
    require(len({element_of(value.type) for value in values}) == 1, "the element types must match")


def check_dynamic_sizes(sizes: Sequence[Value], of: Value) -> None:
    wanted = ranked(of).shape.count(None)
    require(len(sizes) == wanted, f"needs {wanted} sizes, but has {len(sizes)}")


class Slice(NamedTuple):
    offsets: tuple[int, ...]
    sizes: tuple[int, ...]
    strides: tuple[int, ...]


SLICE_OPERANDS: dict[str, TypeRule | Variadic] = dict.fromkeys(Slice._fields, Variadic(INDEX))
SLICE_PROPERTIES = (SEGMENTS, *map(static, Slice._fields))


def slice_format(words: str) -> Format:
    """With OFFSETS, SIZES and STRIDES for the three lists."""
    return Format(
        words, OFFSETS=mixed_list("offsets"), SIZES=mixed_list("sizes"), STRIDES=mixed_list("strides")
    )


def slice_reader(operation: Operation, instance: Instance) -> Callable[[Sequence[Any]], Slice]:
    """From the values of the dynamic offsets, sizes and strides."""
    lists = [operation[f"static_{name}"] for name in Slice._fields]

    def read(values: Sequence[Any]) -> Slice:
        dynamic = iter(indices_of(instance, values))
        return Slice(*[completed(numbers, dynamic) for numbers in lists])

    return read


def kept_dimensions(sizes: Sequence[Size], shape: Sequence[Size]) -> list[int] | None:
    """Those of a slice that its type has; the others have size 1. None if the two do not fit."""
    kept: list[int] = []
    for dimension, size in enumerate(sizes):
        if len(kept) < len(shape) and shape[len(kept)] == size:
            kept.append(dimension)
        elif size != 1:
            return None
    return kept if len(kept) == len(shape) else None


def kept_by(operation: Operation, part: Value) -> list[int]:
    kept = kept_dimensions(known(mixed(operation, "sizes")), ranked(part).shape)
    assert kept is not None
    return kept


def check_slice(operation: Operation, whole: Value, part: Value) -> None:
    shape = ranked(whole).shape
    _, sizes, _ = (check_mixed(operation, name, len(shape)) for name in Slice._fields)
    check_same_elements(operation, whole, part)
    require(kept_dimensions(sizes, ranked(part).shape) is not None, "the sizes do not fit the slice's type")


def _check_grouping(operation: Operation, low: Value, high: Value) -> None:
    grouping, few, many = operation["reassociation"], ranked(low).shape, ranked(high).shape
    check_same_elements(operation)
    require(len(grouping) == len(few) and all(grouping), "needs one group for each collapsed dimension")
    if not grouping:
        require(all(size == 1 for size in many), "only dimensions of size 1 can be collapsed to none")
        return
    listed = [dimension for group in grouping for dimension in group]
    require(listed == list(range(len(many))), "the groups must list each dimension, in order")
    require(may_equal(collapsed_shape(many, grouping), few), "the two shapes do not fit the groups")


def collapsed_shape(shape: Sequence[Size], grouping: Grouping) -> tuple[Size, ...]:
    return tuple(product([shape[dimension] for dimension in group]) for group in grouping)


def collapsed_sizes(sizes: Sequence[int], grouping: Grouping) -> tuple[int, ...]:
    return tuple(math.prod([sizes[dimension] for dimension in group]) for group in grouping)


def expanded_sizes(operation: Operation, sizes: tuple[int, ...], dynamic: Sequence[int]) -> tuple[int, ...]:
    expanded = completed(operation["static_output_shape"], iter(dynamic))
    if any(size < 0 for size in expanded) or collapsed_sizes(expanded, operation["reassociation"]) != sizes:
        raise Undefined("reshape to another number of elements")
    return expanded


def _verify_expansion(operation: Operation, symbols: Symbols) -> None:
    _check_grouping(operation, operation.operands[0], operation.result)
    shape = ranked(operation.result).shape
    sizes = check_mixed(operation, "output_shape", len(shape))
    require(may_equal(sizes, shape), "the output shape does not fit the result")


def expand_and_collapse(
    dialect: str, types: Constraint, expanding: Meaning, collapsing: Meaning
) -> list[OpDefinition]:
    grouping = ListProperty("reassociation", ListProperty("group", IntegerProperty("dimension")))
    ending = "attr-dict : type($src) into type($result)"
    return [
        OpDefinition(
            f"{dialect}.expand_shape",
            operands={"src": types, "output_shape": Variadic(INDEX)},
            results={"result": types},
            properties=[grouping, static("output_shape")],
            traits=[PURE],
            syntax=Format(
                f"$src $reassociation output_shape sizes {ending}", sizes=mixed_list("output_shape")
            ),
            verify=_verify_expansion,
            meaning=expanding,
        ),
        OpDefinition(
            f"{dialect}.collapse_shape",
            operands={"src": types},
            results={"result": types},
            properties=[grouping],
            traits=[PURE],
            syntax=Format(f"$src $reassociation {ending}"),
            verify=lambda op, _: _check_grouping(op, op.result, op.operands[0]),
            meaning=collapsing,
        ),
    ]


def _verify_reshape(operation: Operation, symbols: Symbols) -> None:
    (source, sizes), result = operation.operands, operation.result.type
    check_same_elements(operation)
    require(len(ranked(sizes).shape) == 1, "the shape must have one dimension")
    if isinstance(result, RankedType):
        require(ranked(sizes).shape == (len(result.shape),), "the shape's length must be the result's rank")
        if isinstance(source.type, RankedType):
            counts = [product(source.type.shape)], [product(result.shape)]
            require(may_equal(*counts), "the number of elements must stay the same")


def reshape(dialect: str, types: Constraint, shapes: Constraint, meaning: Meaning) -> OpDefinition:
    return OpDefinition(
        f"{dialect}.reshape",
        operands={"source": types, "shape": shapes},
        results={"result": types},
        traits=[PURE] if dialect == "tensor" else [],
        syntax=Format("$source ( $shape ) attr-dict : signature"),
        verify=_verify_reshape,
        meaning=meaning,
    )


def reshaped_sizes(instance: Instance, old: Sequence[int], given: Sequence[Any]) -> tuple[int, ...]:
    sizes = indices_of(instance, given, "reshape by")
    if any(size < 0 for size in sizes) or math.prod(sizes) != math.prod(old):
        raise Undefined("reshape to another number of elements")
    return sizes


def verify_compatible(operation: Operation, symbols: Symbols) -> None:
    """Of a cast or a copy. Either side may have no rank."""
    check_same_elements(operation, *operation.operands, *operation.results)
    check_compatible_shapes(*operation.operands, *operation.results)


def check_compatible_shapes(one: Value, other: Value) -> None:
    if isinstance(one.type, RankedType) and isinstance(other.type, RankedType):
        require(may_equal(one.type.shape, other.type.shape), "the two types are not compatible")


def dim_and_rank(dialect: str, types: Constraint) -> list[OpDefinition]:
    def asking(answer: Callable[..., int]) -> Meaning:
        def meaning(operation: Operation, instance: Instance) -> Function:
            unknown = operation.result.type.filled(Fill.POISON)
            return lambda source, *index: (
                answer(source.sizes, *indices_of(instance, index))
                if isinstance(source, Tensor | Buffer)
                else unknown
            )

        return meaning

    def size(sizes: Sequence[int], dimension: int) -> int:
        if not 0 <= dimension < len(sizes):
            raise Undefined("dimension out of bounds")
        return sizes[dimension]

    return [
        OpDefinition(
            f"{dialect}.dim",
            operands={"source": types, "index": INDEX},
            results={"result": INDEX},
            traits=[PURE],
            syntax=Format("attr-dict $source , $index : type($source)"),
            verify=lambda op, _: require(getattr(op.operands[0].type, "shape", ()), "it has no dimensions"),
            meaning=asking(size),
        ),
        OpDefinition(
            f"{dialect}.rank",
            operands={"source": types},
            results={"result": INDEX},
            traits=[PURE],
            syntax=Format("$source attr-dict : type($source)"),
            meaning=asking(len),
        ),
    ]
