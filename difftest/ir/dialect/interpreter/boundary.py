"""What the outside sees of a module."""

from collections.abc import Iterable

from difftest.ir.dialect.core import Module, Operation
from difftest.ir.dialect.layout import target_of
from difftest.ir.dialect.shaped import AnyMemRefType, AnyTensorType, MemRefType, RankedType
from difftest.ir.dialect.traits import FUNCTION, PURE
from difftest.ir.dialect.types import Type, element_of
from difftest.ir.dialect.types import shapes_of as shapes_of
from difftest.ir.dialect.visitor import walk
from difftest.model.arrays import ArrayForm, ArrayShape
from difftest.model.values import Kind, Shape, Signature


def is_public(symbol: Operation) -> bool:
    is_local = symbol.properties.get("linkage") in ("private", "internal")
    return not is_local and symbol.properties.get("sym_visibility") in (None, "public")


def is_array(type_: Type) -> bool:
    """Whether it is a tensor or a memref that a call can pass."""
    shapes = element_of(type_).outside_shapes or ()
    is_shaped = isinstance(type_, AnyTensorType | AnyMemRefType) and type_.is_modelled
    return is_shaped and shapes == (element_of(type_).machine_shape,) and shapes[0].kind is not Kind.ADDRESS


def _array_shape(type_: Type, may_alias: bool) -> ArrayShape:
    layout = type_.given_layout if isinstance(type_, MemRefType) else None
    sizes, is_buffer = (
        type_.shape if isinstance(type_, RankedType) else None,
        isinstance(type_, AnyMemRefType),
    )
    return ArrayShape(
        ArrayForm(
            element_of(type_).machine_shape, sizes, is_buffer, layout.strides if layout else None, may_alias
        )
    )


def passed_shapes(types: Iterable[Type], *, may_alias: bool = False) -> tuple[Shape, ...] | None:
    """None if a call cannot pass one of the types."""
    each = [(_array_shape(it, may_alias),) if is_array(it) else it.outside_shapes for it in types]
    return None if None in each else tuple(shape for shapes in each for shape in shapes or ())


def _takes_aliases(function: Operation) -> bool:
    """MLIR's affine passes take different memrefs to be apart."""
    buffers = sum(isinstance(it, AnyMemRefType) for it in function["function_type"].params)
    is_promised = buffers > 1 and "noalias" in str(function.properties.get("arg_attrs"))
    module = function.parent_operation or function
    return (
        buffers > 1
        and not is_promised
        and all(it.definition.dialect != "affine" or it.has(PURE) for it in walk(module))
    )


def exports(module: Module) -> dict[str, Signature]:
    """The public functions whose parameters and results can all be passed to and from the outside."""
    found, target = {}, target_of(module)
    for name, symbol in module.symbols().items():
        type_ = symbol.properties.get("function_type")
        is_defined = symbol.has(FUNCTION) and any(region.blocks for region in symbol.regions)
        if is_defined and is_public(symbol) and type_:
            type_ = type_.on(target)
            params, results = (
                passed_shapes(type_.params, may_alias=_takes_aliases(symbol)),
                passed_shapes(type_.results),
            )
            if params is not None and results is not None:
                found[name] = Signature(params, results)
    return found
