"""What the outside sees of a module."""

from difftest.ir.dialect.core import Module, Operation
from difftest.ir.dialect.layout import target_of
from difftest.ir.dialect.traits import FUNCTION
from difftest.ir.dialect.types import shapes_of as shapes_of
from difftest.model.values import Signature


def is_public(symbol: Operation) -> bool:
    is_local = symbol.properties.get("linkage") in ("private", "internal")
    return not is_local and symbol.properties.get("sym_visibility") in (None, "public")


def exports(module: Module) -> dict[str, Signature]:
    """The public functions whose parameters and results can all be passed to and from the outside."""
    found, target = {}, target_of(module)
    for name, symbol in module.symbols().items():
        type_ = symbol.properties.get("function_type")
        is_defined = symbol.has(FUNCTION) and any(region.blocks for region in symbol.regions)
        if is_defined and is_public(symbol) and type_:
            type_ = type_.on(target)
            params, results = shapes_of(type_.params), shapes_of(type_.results)
            if params is not None and results is not None:
                found[name] = Signature(params, results)
    return found
