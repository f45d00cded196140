"""Arrays as values. An element that was never set is poison, and going out of bounds is undefined."""

import math
from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

from difftest.ir.dialect import shaped
from difftest.ir.dialect.constraints import ANY_TENSOR, TENSOR
from difftest.ir.dialect.core import Operation, Value
from difftest.ir.dialect.declaration import Dialect, Like, OpDefinition, Symbols, TypeRule, Variadic, require
from difftest.ir.dialect.dialects.arith import cast
from difftest.ir.dialect.dialects.common import SameAs, for_modelled_types, handing_back, require_types
from difftest.ir.dialect.dialects.packing import pack_and_unpack
from difftest.ir.dialect.dialects.regions import check_region
from difftest.ir.dialect.dialects.slices import (
    SLICE_OPERANDS,
    SLICE_PROPERTIES,
    check_compatible_shapes,
    check_dynamic_sizes,
    check_mixed,
    check_same_elements,
    check_sizes,
    check_slice,
    collapsed_sizes,
    completed,
    dim_and_rank,
    expand_and_collapse,
    expanded_sizes,
    kept_by,
    mixed_list,
    ranked,
    reshape,
    reshaped_sizes,
    slice_format,
    slice_reader,
    static,
    verify_compatible,
)
from difftest.ir.dialect.interpreter.bodies import Runs, body_may_write, left_open, running_body
from difftest.ir.dialect.interpreter.control import Planner, giving_back
from difftest.ir.dialect.interpreter.elementwise import on_each_element
from difftest.ir.dialect.interpreter.instance import Instance, Registers, Step
from difftest.ir.dialect.interpreter.views import View, count_elements, indices_of, spend, tensor_of, viewing
from difftest.ir.dialect.properties import SEGMENTS, IntegerProperty, Marker
from difftest.ir.dialect.shaped import Tensor, TensorType, UnrankedTensorType, may_equal
from difftest.ir.dialect.syntax.formats import Format
from difftest.ir.dialect.syntax.type_parser import TypeParser
from difftest.ir.dialect.traits import PURE, SINGLE_BLOCK, STRUCTURED
from difftest.ir.dialect.types import INDEX, ContainerType, Fill, Type, element_of, width_of
from difftest.ir.machine.sites import Function
from difftest.ir.machine.stops import Undefined

_YIELD = "tensor.yield"


def _read_type(parser: TypeParser, keyword: str) -> Type:
    shape, element, suffix = parser.shaped()
    sizes = tuple(size for size in shape if not isinstance(size, str))
    if not suffix and shape == ("*",):
        return UnrankedTensorType(element)
    is_plain = sizes == shape and not suffix
    return TensorType(sizes, element) if is_plain else ContainerType(keyword, shape, element, suffix)


def _typed(operation: Operation, sizes: tuple[int, ...], elements: Sequence[Any]) -> Tensor:
    check_sizes(sizes, operation.result.type)
    return Tensor(sizes, elements)


def _result_sizes(operation: Operation, instance: Instance, dynamic: Sequence[Any]) -> tuple[int, ...]:
    return completed(ranked(operation.result).shape, iter(indices_of(instance, dynamic, "tensor sized by")))


def _splatting(operation: Operation, instance: Instance) -> Function:
    def splat(element: Any, *dynamic: Any) -> Tensor:
        sizes = _result_sizes(operation, instance, dynamic)
        return Tensor(sizes, (element,) * count_elements(instance, sizes))

    return splat


def making_empty(operation: Operation, instance: Instance) -> Function:
    splat, unset = _splatting(operation, instance), element_of(operation.result.type).filled(Fill.POISON)
    return lambda *dynamic: splat(unset, *dynamic)


def _from_elements(operation: Operation, instance: Instance) -> Function:
    sizes = _result_sizes(operation, instance, ())
    return lambda *elements: Tensor(sizes, elements)


def _extracting(operation: Operation, instance: Instance) -> Function:
    open_ = viewing(operation.operands[0].type, instance)
    return lambda tensor, *indices: open_(tensor).get(indices_of(instance, indices))


def _inserting(operation: Operation, instance: Instance) -> Function:
    open_ = viewing(operation.result.type, instance, to_write=True)

    def insert(element: Any, tensor: Any, *indices: Any) -> Tensor:
        view = open_(tensor)
        view.set(indices_of(instance, indices), element)
        return view.tensor()

    return insert


def _extracting_slice(operation: Operation, instance: Instance) -> Function:
    open_, read = viewing(operation.operands[0].type, instance), slice_reader(operation, instance)
    kept = kept_by(operation, operation.result)

    def extract(tensor: Any, *dynamic: Any) -> Tensor:
        part = open_(tensor).slice(*read(dynamic))
        spend(instance, count_elements(instance, part.sizes))
        return Tensor(tuple(part.sizes[at] for at in kept), part.elements())

    return extract


def parallel_insert(operation: Operation, instance: Instance) -> Callable[..., View]:
    """Takes the source, a view of the destination and the other operands. Gives the slice that it wrote."""
    read, kept = slice_reader(operation, instance), kept_by(operation, operation.operands[0])

    def insert(source: Any, whole: View, *dynamic: Any) -> View:
        part, (sizes, elements) = whole.slice(*read(dynamic)), tensor_of(source)
        if sizes != tuple(part.sizes[at] for at in kept):
            raise Undefined("insertion of a slice of another shape")
        if (
            any(size > 1 and not stride for size, stride in zip(part.sizes, part.strides, strict=True))
            and elements
        ):
            raise Undefined("insertion of a slice with a stride of zero")
        spend(instance, len(elements))
        part.assign(elements)
        return part

    return insert


def _inserting_slice(operation: Operation, instance: Instance) -> Function:
    open_, write = (
        viewing(operation.result.type, instance, to_write=True),
        parallel_insert(operation, instance),
    )

    def insert(source: Any, tensor: Any, *dynamic: Any) -> Tensor:
        write(source, view := open_(tensor), *dynamic)
        return view.tensor()

    return insert


def _casting(operation: Operation, instance: Instance) -> Function:
    return lambda tensor: _typed(operation, *tensor_of(tensor))


def _bitcasting(operation: Operation, instance: Instance) -> Function:
    convert = on_each_element(SameAs("bitcast"))(operation, instance)
    return lambda tensor: _typed(operation, *convert(tensor))


def _expanding(operation: Operation, instance: Instance) -> Function:
    def expand(tensor: Any, *dynamic: Any) -> Tensor:
        (sizes, elements), given = tensor_of(tensor), indices_of(instance, dynamic, "reshape by")
        return _typed(operation, expanded_sizes(operation, sizes, given), elements)

    return expand


def _collapsing(operation: Operation, instance: Instance) -> Function:
    def collapse(tensor: Any) -> Tensor:
        sizes, elements = tensor_of(tensor)
        return _typed(operation, collapsed_sizes(sizes, operation["reassociation"]), elements)

    return collapse


def _reshaping(operation: Operation, instance: Instance) -> Function:
    def reshape_(tensor: Any, shape: Any) -> Tensor:
        sizes, elements = tensor_of(tensor)
        return _typed(operation, reshaped_sizes(instance, sizes, tensor_of(shape).elements), elements)

    return reshape_


def _concatenating(operation: Operation, instance: Instance) -> Function:
    axis = operation["dim"]

    def concatenate(*values: Any) -> Tensor:
        parts = list(map(tensor_of, values))
        others = {(part.sizes[:axis], part.sizes[axis + 1 :]) for part in parts}
        if len(others) > 1:
            raise Undefined("operands of different shapes")
        (outer, inner), elements = others.pop(), list[Any]()
        sizes = (*outer, sum(part.sizes[axis] for part in parts), *inner)
        for row in range(math.prod(outer) if count_elements(instance, sizes) else 0):
            for part in parts:
                length = math.prod(part.sizes[axis:])
                elements += part.elements[row * length : (row + 1) * length]
        return _typed(operation, sizes, elements)

    return concatenate


def _generated(
    operation: Operation, instance: Instance, sizes: tuple[int, ...], given: dict[tuple[int, ...], Any]
) -> Runs:
    """The body gives each element that is not given."""
    count, elements = count_elements(instance, sizes), []
    if count > 1 and body_may_write(operation):
        left_open(instance, "the order of a body's effects")
    for point in product(*map(range, sizes)) if count else ():
        elements += [given[point]] if point in given else (yield point)
    return [_typed(operation, sizes, elements)]


def _generating(operation: Operation, planner: Planner) -> Step:
    def runs(registers: Registers) -> Runs:
        sizes = _result_sizes(operation, planner.instance, [registers[each] for each in operation.operands])
        return _generated(operation, planner.instance, sizes, {})

    return running_body(operation, planner, runs)


def _padding(operation: Operation, planner: Planner) -> Step:
    instance = planner.instance

    def runs(registers: Registers) -> Runs:
        source, *amounts = (registers[each] for each in operation.operands)
        (sizes, elements), dynamic = tensor_of(source), iter(indices_of(instance, amounts, "padding by"))
        low, high = (completed(operation[name], dynamic) for name in ("static_low", "static_high"))
        if any(amount < 0 for amount in low + high):
            raise Undefined("padding by a negative amount")
        spend(instance, len(elements))
        spans = (range(start, start + size) for start, size in zip(low, sizes, strict=True))
        inside = dict(zip(product(*spans), elements, strict=True)) if elements else {}
        return _generated(operation, instance, tuple(map(sum, zip(low, sizes, high, strict=True))), inside)

    return running_body(operation, planner, runs)


def _check_indices(tensor: Value, indices: Sequence[Value]) -> None:
    rank = len(ranked(tensor).shape)
    require(len(indices) == rank, f"needs {rank} indices, but has {len(indices)}")


def _check_body(operation: Operation) -> None:
    type_ = ranked(operation.result)
    check_region(operation.regions[0], [INDEX] * len(type_.shape), [type_.element], _YIELD)


def _verify_generate(operation: Operation, symbols: Symbols) -> None:
    check_dynamic_sizes(operation.operands, operation.result)
    _check_body(operation)


def _verify_pad(operation: Operation, symbols: Symbols) -> None:
    shape = ranked(operation.operands[0]).shape
    low, high = (check_mixed(operation, name, len(shape)) for name in ("low", "high"))
    padded = list(map(shaped.total, zip(low, shape, high, strict=True)))
    require(may_equal(padded, ranked(operation.result).shape), "the result must have the padded shape")
    check_same_elements(operation)
    _check_body(operation)


def _verify_concat(operation: Operation, symbols: Symbols) -> None:
    axis, whole = operation["dim"], ranked(operation.result).shape
    shapes = [ranked(part).shape for part in operation.operands]
    require(shapes and 0 <= axis < len(whole), "needs an input, and one of its dimensions")
    check_same_elements(operation, operation.result, *operation.operands)
    across = (*whole[:axis], None, *whole[axis + 1 :])
    require(all(may_equal(shape, across) for shape in shapes), "the shapes may differ only in that dimension")
    length = shaped.total([shape[axis] for shape in shapes])
    require(may_equal([length], [whole[axis]]), "the result must be as long as the inputs together")


def _verify_from_elements(operation: Operation, symbols: Symbols) -> None:
    type_ = ranked(operation.result)
    require(shaped.product(type_.shape) == len(operation.operands), "needs one operand for each element")
    require_types(operation.operands, [type_.element] * len(operation.operands), "the elements")


def _verify_bitcast(operation: Operation, symbols: Symbols) -> None:
    check_compatible_shapes(operation.operands[0], operation.result)
    widths = {width_of(operation.operands[0].type), width_of(operation.result.type)}
    require(len(widths) == 1, "the elements must keep their width")


_RESULT = {"result": TENSOR}
_INDICES = Variadic(INDEX)
_INSERTED: dict[str, TypeRule | Variadic] = {"source": TENSOR, "dest": TENSOR, **SLICE_OPERANDS}
_INSERTION = slice_format(
    "$source into $dest OFFSETS SIZES STRIDES attr-dict : type($source) into type($dest)"
)

_OPERATIONS = [
    *dim_and_rank("tensor", ANY_TENSOR),
    *expand_and_collapse("tensor", TENSOR, _expanding, _collapsing),
    *pack_and_unpack("tensor"),  # until MLIR 21
    reshape("tensor", ANY_TENSOR, TENSOR, _reshaping),
    cast("tensor.cast", ANY_TENSOR, ANY_TENSOR, _casting, verify_compatible, keeps_shape=False),
    cast("tensor.bitcast", ANY_TENSOR, ANY_TENSOR, _bitcasting, _verify_bitcast, keeps_shape=False),
    OpDefinition(
        "tensor.empty",
        operands={"sizes": _INDICES},
        results=_RESULT,
        traits=[PURE],
        syntax=Format("( $sizes ) attr-dict : type($result)"),
        verify=lambda op, _: check_dynamic_sizes(op.operands, op.result),
        meaning=making_empty,
    ),
    OpDefinition(
        "tensor.splat",
        operands={"input": Like("result", element_of), "sizes": _INDICES},
        results=_RESULT,
        traits=[PURE],
        syntax=Format("$input (? [ $sizes ] ?) attr-dict : type($result)"),
        verify=lambda op, _: check_dynamic_sizes(op.operands[1:], op.result),
        meaning=_splatting,
    ),
    OpDefinition(
        "tensor.from_elements",
        operands={"elements": Variadic(Like("result", element_of))},
        results=_RESULT,
        traits=[PURE],
        syntax=Format("$elements attr-dict : type($result)"),
        verify=_verify_from_elements,
        meaning=_from_elements,
    ),
    OpDefinition(
        "tensor.extract",
        operands={"tensor": TENSOR, "indices": _INDICES},
        results={"result": Like("tensor", element_of)},
        traits=[PURE],
        syntax=Format("$tensor [ $indices ] attr-dict : type($tensor)"),
        verify=lambda op, _: _check_indices(op.operands[0], op.operands[1:]),
        meaning=_extracting,
    ),
    OpDefinition(
        "tensor.insert",
        operands={"scalar": Like("dest", element_of), "dest": TENSOR, "indices": _INDICES},
        results={"result": Like("dest")},
        traits=[PURE],
        syntax=Format("$scalar into $dest [ $indices ] attr-dict : type($dest)"),
        verify=lambda op, _: _check_indices(op.operands[1], op.operands[2:]),
        meaning=_inserting,
    ),
    OpDefinition(
        "tensor.extract_slice",
        operands={"source": TENSOR, **SLICE_OPERANDS},
        results=_RESULT,
        properties=SLICE_PROPERTIES,
        traits=[PURE],
        syntax=slice_format("$source OFFSETS SIZES STRIDES attr-dict : type($source) to type($result)"),
        verify=lambda op, _: check_slice(op, op.operands[0], op.result),
        meaning=_extracting_slice,
    ),
    OpDefinition(
        "tensor.insert_slice",
        operands=_INSERTED,
        results={"result": Like("dest")},
        properties=SLICE_PROPERTIES,
        traits=[PURE],
        syntax=_INSERTION,
        verify=lambda op, _: check_slice(op, op.operands[1], op.operands[0]),
        meaning=_inserting_slice,
    ),
    OpDefinition(
        "tensor.parallel_insert_slice",  # `scf.forall` runs it
        operands=_INSERTED,
        properties=SLICE_PROPERTIES,
        syntax=_INSERTION,
        verify=lambda op, _: check_slice(op, op.operands[1], op.operands[0]),
    ),
    OpDefinition(
        "tensor.concat",
        operands={"inputs": Variadic(TENSOR)},
        results=_RESULT,
        properties=[IntegerProperty("dim")],
        traits=[PURE],
        syntax=Format("dim ( $dim ) $inputs attr-dict : signature"),
        verify=_verify_concat,
        meaning=_concatenating,
    ),
    OpDefinition(
        "tensor.generate",
        operands={"sizes": _INDICES},
        results=_RESULT,
        traits=[SINGLE_BLOCK, STRUCTURED],
        regions=1,
        syntax=Format("$sizes region attr-dict : type($result)"),
        verify=_verify_generate,
        control=_generating,
    ),
    OpDefinition(
        "tensor.pad",
        operands={"source": TENSOR, "low": _INDICES, "high": _INDICES},
        results=_RESULT,
        properties=[SEGMENTS, static("low"), static("high"), Marker("nofold")],
        traits=[SINGLE_BLOCK, STRUCTURED],
        regions=1,
        syntax=Format(
            "$source $nofold low LOW high HIGH region attr-dict : type($source) to type($result)",
            LOW=mixed_list("low"),
            HIGH=mixed_list("high"),
        ),
        verify=_verify_pad,
        control=_padding,
    ),
    handing_back(_YIELD, giving_back, "tensor.generate", "tensor.pad", most=1),
]
DIALECT = Dialect("tensor", for_modelled_types(_OPERATIONS), {"tensor": _read_type})
