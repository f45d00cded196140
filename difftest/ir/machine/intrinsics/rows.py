"""How an intrinsic is declared. Its types are written in terms of T, U and V, on which it is overloaded."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from difftest.ir.machine.pointers import POINTER_BITS
from difftest.ir.machine.sites import NO_SHAPE, Effect, Meaning
from difftest.model.values import Kind, Shape

# Whether MLIR's `llvm.intr` operation is written like a call, or in a way of its own. With none, the
# dialect IR says it by `llvm.call_intrinsic`.
MlirSyntax = Literal["call", "other", "none"]

OVERLOADED = ("T", "U", "V")
_FIXED = re.compile(r"(?:v([0-9]+))?([if])([0-9]+)")
# Older releases call these experimental.
_GRADUATED = re.compile(
    r"^experimental\.(?=stepvector$|vector\.(insert|extract|reverse|splice|(de)?interleave2|reduce\.\w+)$)"
)
_DOMAINS: dict[str, Callable[[Shape], object]] = {
    "any": lambda t: True,
    "int": lambda t: t.kind is Kind.INT,
    "float": lambda t: t.is_float,
    "pointer": lambda t: t.kind is Kind.ADDRESS,
    "byte pairs": lambda t: t.kind is Kind.INT and t.lane_bits % 16 == 0,
    "ordering": lambda t: t.kind is Kind.INT and t.lane_bits >= 2,
    "scalar int": lambda t: t.kind is Kind.INT and not t.lanes,
    "int vector": lambda t: t.kind is Kind.INT and t.lanes,
    "float vector": lambda t: t.is_float and t.lanes,
    "mask": lambda t: t.lane == Shape(Kind.INT, 1) and t.lanes,
    "vector": lambda t: t.lanes,
}


def shapes_in(slot: str, *overloads: Shape) -> list[Shape]:
    """None for "void", and two for a pair such as "T+mask"."""
    return [_shape_in(part, overloads) for part in slot.split("+") if part != "void"]


def _shape_in(slot: str, overloads: Sequence[Shape]) -> Shape:
    """ "lane" and "mask" are those of T, and "T/2" has half its lanes."""
    if slot in OVERLOADED:
        return overloads[OVERLOADED.index(slot)]
    if slot == "ptr":
        return Shape(Kind.ADDRESS, POINTER_BITS)
    if fixed := _FIXED.fullmatch(slot):
        lanes, letter, bits = fixed.groups()
        return Shape(Kind.INT if letter == "i" else Kind.FLOAT, int(bits), int(lanes) if lanes else None)
    t = overloads[0]
    if slot.startswith("T/"):
        return t._replace(lanes=(t.lanes or 0) // int(slot[2:]))
    return t.lane if slot == "lane" else Shape(Kind.INT, 1, t.lanes)


@dataclass(frozen=True, eq=False)
class Row:
    name: str  # without "llvm." and the type suffixes
    feature: str
    params: tuple[str, ...]  # slots, as `shapes_in` takes them
    result: str
    domains: tuple[str, ...]  # of T, U and V
    suffixes: tuple[str, ...]  # the slots that the symbol spells out
    immediates: dict[int, str]  # the names of the parameters that take only a literal, by position
    literal_limit: Callable[[Shape], int] | None  # given T, what the last literal must be below
    meaning: Meaning | Effect
    mlir: MlirSyntax
    related: (
        Callable[..., object] | None
    )  # given the overloads, whether they go together; else their lanes do
    is_variadic: bool

    def is_defined_for(self, overloads: Sequence[Shape]) -> bool:
        pairs = list(zip(self.domains, overloads, strict=True))
        lanes = {shape.lanes for domain, shape in pairs if domain != "scalar int"}
        is_each_fit = all(shape.bits and _DOMAINS[domain](shape) for domain, shape in pairs)
        return is_each_fit and bool(self.related(*overloads) if self.related else len(lanes) <= 1)

    def fits(self, params: Sequence[Shape], results: Sequence[Shape]) -> bool:
        """Whether it has this signature for some overloads. A pair is two results."""
        slots, shapes = (*self.params, *self.result.split("+")), (*params, *results)
        shown = dict(zip(slots, shapes, strict=False))
        overloads = [shown.get(slot, NO_SHAPE) for slot in OVERLOADED[: len(self.domains)]]
        expected = tuple(shape for slot in slots for shape in shapes_in(slot, *overloads))
        return len(params) == len(self.params) and shapes == expected and self.is_defined_for(overloads)

    def allows_literal(self, first: Shape, bits: int) -> bool:
        return not self.literal_limit or bits < self.literal_limit(first)


def rows(
    names: str,
    feature: str,
    signature: str,
    domains: str,
    meaning: Meaning | Effect,
    mlir: MlirSyntax = "none",
    *,
    suffixes: str | None = None,
    literal_limit: Callable[[Shape], int] | None = None,
    related: Callable[..., object] | None = None,
) -> list[Row]:
    """In a signature such as "T i1!is_zero_poison -> T", "!" marks a literal and gives its name."""
    *params, _, result = signature.replace("...", "").split()
    slots = tuple(param.partition("!")[0] for param in params)
    immediates = {at: param.partition("!")[2] for at, param in enumerate(params) if "!" in param}
    overloaded = dict.fromkeys(slot for slot in (*result.split("+"), *slots) if slot in OVERLOADED)
    spelled = tuple(suffixes.split() if suffixes else overloaded)
    listed = tuple(filter(None, domains.split(", ")))
    return [
        Row(
            name,
            feature,
            slots,
            result,
            listed,
            spelled,
            immediates,
            literal_limit,
            meaning,
            mlir,
            related,
            "..." in signature,
        )
        for name in names.split()
    ]


def _is_type_suffix(word: str) -> bool:
    return (word[:1] in ("i", "f", "v", "p") and word[1:2].isdigit()) or word == "bf16"


@lru_cache(maxsize=4096)
def intrinsic_name(symbol: str) -> str:
    """ "ctpop" for `llvm.ctpop.i32`, modelled or not; "" for a symbol that is not an intrinsic's."""
    if not symbol.startswith("llvm."):
        return ""
    words = symbol.split(".")[1:]
    end = next((index for index, word in enumerate(words) if index and _is_type_suffix(word)), len(words))
    return _GRADUATED.sub("", ".".join(words[:end]))
