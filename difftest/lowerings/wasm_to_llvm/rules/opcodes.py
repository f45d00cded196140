"""What a numeric operator's name says. Scalar and vector operators that do the same share one recipe."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from difftest.ir import llvm
from difftest.ir.llvm import Type, Value, VectorType
from difftest.lowerings.wasm_to_llvm.representation import V128

_SCALARS: dict[str, Type] = {
    "i8": llvm.I8,
    "i16": llvm.I16,
    "i32": llvm.I32,
    "i64": llvm.I64,
    "f32": llvm.FLOAT,
    "f64": llvm.DOUBLE,
}
_SHAPES: dict[str, Type] = {
    **_SCALARS,
    **{f"{name}x{128 // lane.bits}": VectorType(lane, 128 // lane.bits) for name, lane in _SCALARS.items()},
    "v128": V128,
}
_QUALIFIERS = frozenset({"s", "u", "low", "high", "zero", "i7x16", *_SHAPES})


@dataclass(frozen=True, slots=True)
class Opcode:
    """`i32x4.extmul_low_i16x8_s` has the shape i32x4, the verb "extmul" and the source i16x8."""

    shape: Type
    verb: str
    source: Type  # the shape, unless the name has another
    sign: str  # "s", "u" or ""
    lanes: range | None  # those of each operand that it takes, if only half
    pads: bool  # whether it makes half a vector, and the rest is zeros

    @classmethod
    def of(cls, name: str) -> "Opcode":
        prefix, _, rest = name.partition(".")
        words = rest.split("_")
        source = _SHAPES[next((word for word in words if word in _SHAPES), prefix)]
        half = (source.lanes or 0) // 2
        return cls(
            _SHAPES[prefix],
            "_".join(word for word in words if word not in _QUALIFIERS),
            source,
            next((word for word in words if word in ("s", "u")), ""),
            range(half) if "low" in words else range(half, 2 * half) if "high" in words else None,
            "zero" in words,
        )

    @property
    def signed(self) -> bool:
        return self.sign == "s"

    def converted(self, value: Value) -> Type:
        """The type of a conversion's result, which has as many lanes as its operand."""
        return value.type.with_scalar(self.shape.scalar)


# Takes the code, the op, the operands and then the immediates. A comparison gives i1s.
Recipe: TypeAlias = Callable[..., Value]
