"""Reduction of the operations on tensors and buffers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from difftest.ir.dialect import DenseAttr, Operation, Type, Value
from difftest.ir.dialect.affine_maps import AffineExpr, AffineMap, Constant, Dim, Symbol
from difftest.ir.dialect.core import SEGMENT_SIZES
from difftest.ir.dialect.dialects.linalg.structure import index_operations, shape_of, structure_of
from difftest.ir.dialect.dialects.memref.layouts import memref_of, subview_type
from difftest.ir.dialect.dialects.slices import DYNAMIC, Slice, kept_by, known, mixed
from difftest.ir.dialect.shaped import MemRefType, RankedType
from difftest.ir.dialect.ssa.editor import DialectEditor
from difftest.ir.dialect.ssa.view import DialectView
from difftest.ir.numerics.integers import signed
from difftest.model.arrays import Array
from difftest.reducer.driver import Stride
from difftest.reducer.passes.ssa.proposals import Edit, edit, proposes

_SIZED_BY_OPERANDS = (
    *("tensor.empty", "tensor.splat", "tensor.generate", "bufferization.alloc_tensor"),
    *("memref.alloc", "memref.alloca", "memref.view"),
)


def _mixed_lists(operation: Operation) -> list[str]:
    names = (
        operation.definition.operands
        if operation.definition.dialect in ("tensor", "memref", "linalg")
        else ()
    )
    return [name for name in names if DYNAMIC in operation.properties.get(f"static_{name}", ())]


def _set_groups(operation: Operation, **changed: Sequence[Value]) -> None:
    groups = operation.definition.groups(operation) | changed
    operation.set_operand_groups(*(groups[name] for name in operation.definition.operands))


def _spell_out(editor: DialectEditor, original: Operation, name: str) -> None:
    """The numbers of one list, as they were at run time."""
    view, operation = editor.view, editor.twin(original)
    numbers = [it if isinstance(it, int) else signed(view.first_seen(it), 64) for it in mixed(original, name)]
    _set_groups(operation, **{name: ()})
    operation.properties[f"static_{name}"] = tuple(numbers)


def _as_seen(view: DialectView, value: Value) -> Type:
    type_, seen = value.type, view.seen(value)
    if not isinstance(type_, RankedType) or not seen:
        return type_
    return replace(type_, shape=Array.unpacked(seen[0], type_.element.machine_shape).sizes)


@proposes(Stride.SINGLE)
def make_shapes_static(view: DialectView) -> Iterator[Edit]:
    """All at once, as operations must agree on them."""

    def fix(editor: DialectEditor) -> None:
        for value in view.values:
            editor.twin(value).type = _as_seen(view, value)
        for original in view.statements:
            operation = editor.twin(original)
            for name in _mixed_lists(original):
                _spell_out(editor, original, name)
            if operation.name in _SIZED_BY_OPERANDS:
                _set_groups(operation, sizes=())
            if operation.name == "memref.subview":
                lists = (known(mixed(operation, name)) for name in Slice._fields)
                whole, kept = memref_of(operation.operands[0]), kept_by(original, original.result)
                operation.result.type = subview_type(whole, next(lists), next(lists), next(lists), kept)

    if any(_as_seen(view, value) is not value.type for value in view.values):
        yield fix


@proposes()
def make_numbers_static(view: DialectView) -> Iterator[Edit]:
    """Where no type depends on them: the offsets and strides of a tensor's slice, and a pad's amounts."""
    for operation in view.statements:
        names = _mixed_lists(operation) if operation.definition.dialect == "tensor" else ()
        for name in (it for it in names if it in ("offsets", "strides", "low", "high")):
            yield partial(_spell_out, original=operation, name=name)


def _drop_operand(editor: DialectEditor, operation: Operation, argument: Value) -> None:
    """The body gets a constant for it."""
    block, (inputs, maps, _) = operation.regions[0].entry, structure_of(operation)
    at = block.arguments.index(argument)
    editor.make_constant(argument)
    if at >= inputs:
        del block.terminator.operands[at - inputs], operation.results[at - inputs : at - inputs + 1]
    del block.arguments[at], operation.operands[at]
    inputs -= at < inputs
    operation.properties["indexing_maps"] = (*maps[:at], *maps[at + 1 :])
    operation.properties[SEGMENT_SIZES] = inputs, len(operation.operands) - inputs


@proposes()
def drop_structured_operands(view: DialectView) -> Iterator[Edit]:
    """An input of a `linalg.generic`, or an output that it can do without."""
    for operation in (it for it in view.statements if it.name == "linalg.generic"):
        inputs, arguments = structure_of(operation).inputs, operation.regions[0].entry.arguments
        used = {inputs + at for at, result in enumerate(operation.results) if result in view.used}
        droppable = arguments if len(arguments) > inputs + 1 else arguments[:inputs]
        yield from (edit(_drop_operand, operation, it) for at, it in enumerate(droppable) if at not in used)


@proposes(Stride.SINGLE)
def drop_unit_dimensions(view: DialectView) -> Iterator[Edit]:
    """All at once, in a program whose only operations on arrays are generic ones."""

    def squeezed(type_: Type) -> Type:
        if not isinstance(type_, RankedType) or 1 not in type_.shape:
            return type_
        plain = replace(type_, given_layout=None) if isinstance(type_, MemRefType) else type_
        return replace(plain, shape=tuple(it for it in type_.shape if it != 1))

    def squeeze_loops(editor: DialectEditor, original: Operation) -> None:
        operation, units = editor.twin(original), set[int | None]()
        shapes = [shape_of(it) for it in original.operands]
        for shape, map_ in zip(shapes, original["indexing_maps"], strict=True):
            units.update(loop for loop, size in zip(map_.positions, shape, strict=True) if size == 1)
        loops = [loop for loop in range(len(original["iterator_types"])) if loop not in units]

        def renamed(variable: Dim | Symbol) -> AffineExpr:
            return Dim(loops.index(variable.position)) if variable.position in loops else Constant(0)

        operation.properties["indexing_maps"] = tuple(
            AffineMap(
                len(loops),
                0,
                tuple(
                    it.substituted(renamed) for it, size in zip(map_.results, shape, strict=True) if size != 1
                ),
            )
            for shape, map_ in zip(shapes, original["indexing_maps"], strict=True)
        )
        operation.properties["iterator_types"] = tuple(original["iterator_types"][loop] for loop in loops)
        for counter in index_operations(operation):
            if counter["dim"] in loops:
                counter.properties["dim"] = loops.index(counter["dim"])
            else:
                editor.make_constant(counter.result)

    def squeeze(editor: DialectEditor) -> None:
        editor.change_arrays(
            lambda it: it._replace(sizes=tuple(size for size in it.sizes if size != 1), placement=None)
        )
        for value in view.values:
            editor.twin(value).type = squeezed(value.type)
        for operation in view.statements:
            if operation.name == "linalg.generic":
                squeeze_loops(editor, operation)
            elif operation.name == "arith.constant" and isinstance(dense := operation["value"], DenseAttr):
                editor.twin(operation).properties["value"] = DenseAttr(
                    dense.elements, editor.twin(operation).result.type
                )

    if any(squeezed(value.type) is not value.type for value in view.values):
        yield squeeze
