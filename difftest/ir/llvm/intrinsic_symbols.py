"""The symbol of a modelled intrinsic whose pointers may be of any width and address space."""

from difftest.ir.llvm.intrinsics import Intrinsic
from difftest.ir.llvm.types import PTR, FunctionType, PointerType, Type


def _with_plain_pointers(type: Type) -> Type:
    return type.with_scalar(PTR) if type.is_pointer else type


def symbol_for(intrinsic: Intrinsic, signature: FunctionType) -> str:
    """Raises ValueError if the intrinsic does not have this signature."""
    types = (signature.result, *signature.params)
    result, *params = map(_with_plain_pointers, types)
    overloads = intrinsic.overloads(params, result)
    if not intrinsic.accepts(*overloads):
        raise ValueError(f"llvm.{intrinsic.name} is not defined for {' and '.join(map(str, overloads))}")
    symbol, expected = intrinsic.symbol(*overloads), intrinsic.signature(*overloads)
    if expected is not FunctionType(result, params, signature.variadic):
        raise ValueError(f"@{symbol} is {expected}")
    slots = zip((intrinsic.result, *intrinsic.params), types, strict=True)
    spaces = [(slot, type.scalar.space) for slot, type in slots if isinstance(type.scalar, PointerType)]
    return _in_spaces(intrinsic, symbol, spaces) if any(space for _, space in spaces) else symbol


def _in_spaces(intrinsic: Intrinsic, symbol: str, spaces: list[tuple[str, int]]) -> str:
    stem = f"llvm.{intrinsic.name}"
    suffixes = symbol.removeprefix(stem).split(".")[1:]
    if not suffixes:  # such as llvm.stacksave, which took only the default space before LLVM 18
        return f"{stem}.p{spaces[0][1]}"
    backwards = spaces[::-1]  # where only some pointers are overloaded, they are the last
    for at, slot in reversed(list(enumerate(intrinsic.suffixes))):
        if found := next((pair for pair in backwards if pair[0] == slot), None):
            suffixes[at] = f"{suffixes[at].removesuffix('0')}{found[1]}"
            backwards.remove(found)
    return ".".join([stem, *suffixes])
