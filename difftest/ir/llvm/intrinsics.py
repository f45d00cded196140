"""The machine's table of intrinsics, in LLVM's types and symbols."""

from collections.abc import Sequence
from functools import lru_cache

from difftest.ir.llvm.types import VOID, FunctionType, StructType, Type, type_of_shape
from difftest.ir.machine.intrinsics import ROWS
from difftest.ir.machine.intrinsics.rows import OVERLOADED, Row, shapes_in
from difftest.model.values import Kind, Shape

_PREFIXES = {Kind.INT: "i", Kind.FLOAT: "f", Kind.BFLOAT: "bf"}


class Intrinsic(Row):
    def overloads(self, params: Sequence[Type], result: Type | None = None) -> tuple[Type, ...]:
        """T, U and V, as these types show them. Raises ValueError if they do not."""
        shown = dict(zip(self.params, params, strict=False))
        if isinstance(result, StructType) and self.result == "T+U" and result.fields:
            shown["U"] = result.fields[-1]
        elif result is not None:
            shown.setdefault(self.result, result)
        if any(slot not in shown for slot in OVERLOADED[: len(self.domains)]):
            raise ValueError(f"llvm.{self.name} needs {len(self.params)} arguments and its result type")
        return tuple(shown[slot] for slot in OVERLOADED[: len(self.domains)])

    def accepts(self, *overloads: Type) -> bool:
        return self.is_defined_for([type.shape for type in overloads])

    def signature(self, *overloads: Type) -> FunctionType:
        params = [_type(slot, overloads) for slot in self.params]
        return FunctionType(_type(self.result, overloads), params, self.is_variadic)

    def symbol(self, *overloads: Type) -> str:
        return ".".join(
            ["llvm", self.name, *(_mangle(_type(slot, overloads).shape) for slot in self.suffixes)]
        )

    def has_signature(self, signature: FunctionType) -> bool:
        """For some overloads."""
        try:
            overloads = self.overloads(signature.params, signature.result)
        except ValueError:
            return False
        return self.accepts(*overloads) and self.signature(*overloads) is signature


@lru_cache(maxsize=4096)
def _type(slot: str, overloads: tuple[Type, ...]) -> Type:
    members = [type_of_shape(shape) for shape in shapes_in(slot, *(type.shape for type in overloads))]
    return StructType(members) if len(members) > 1 else members[0] if members else VOID


def _mangle(shape: Shape) -> str:
    lane = "p0" if shape.kind is Kind.ADDRESS else f"{_PREFIXES[shape.kind]}{shape.lane_bits}"
    return f"v{shape.lanes}{lane}" if shape.lanes else lane


INTRINSICS = {name: Intrinsic(**vars(row)) for name, row in ROWS.items()}
