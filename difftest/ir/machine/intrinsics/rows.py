"""How an intrinsic is declared. Its types are written in terms of T and U, on which it is overloaded."""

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

_FIXED = {"ptr": Shape(Kind.ADDRESS, POINTER_BITS)} | {f"i{n}": Shape(Kind.INT, n) for n in (1, 8, 32, 64)}
_DOMAINS: dict[str, Callable[[Shape], object]] = {
    "int": lambda t: t.kind is Kind.INT,
    "float": lambda t: t.is_float,
    "pointer": lambda t: t.kind is Kind.ADDRESS,
    "byte pairs": lambda t: t.kind is Kind.INT and t.lane_bits % 16 == 0,
    "ordering": lambda t: t.kind is Kind.INT and t.lane_bits >= 2,
    "scalar int": lambda t: t.kind is Kind.INT and not t.lanes,
    "int vector": lambda t: t.kind is Kind.INT and t.lanes,
    "float vector": lambda t: t.is_float and t.lanes,
    "vector": lambda t: t.lanes,
}


def shapes_in(slot: str, t: Shape = NO_SHAPE, u: Shape = NO_SHAPE) -> list[Shape]:
    """None for "void", and two for a pair such as "T+mask". "lane" and "mask" are those of T."""
    known = _FIXED | {"T": t, "U": u, "lane": Shape(t.kind, t.lane_bits), "mask": Shape(Kind.INT, 1, t.lanes)}
    return [known[part] for part in slot.split("+") if part != "void"]


@dataclass(frozen=True, eq=False)
class Row:
    name: str  # without "llvm." and the type suffixes
    feature: str
    params: tuple[str, ...]  # slots, as `shapes_in` takes them
    result: str
    domains: tuple[str, ...]  # of T, then of U
    suffixes: tuple[str, ...]  # the slots that the symbol spells out
    immediates: dict[int, str]  # the names of the parameters that take only a literal, by position
    literal_limit: Callable[[Shape], int] | None  # given T, what the last literal must be below
    meaning: Meaning | Effect
    mlir: MlirSyntax

    def is_defined_for(self, overloads: Sequence[Shape]) -> bool:
        pairs = list(zip(self.domains, overloads, strict=True))
        lanes = {shape.lanes for domain, shape in pairs if domain != "scalar int"}
        return len(lanes) <= 1 and all(shape.bits and _DOMAINS[domain](shape) for domain, shape in pairs)

    def fits(self, params: Sequence[Shape], results: Sequence[Shape]) -> bool:
        """Whether it has this signature for some T and U. A pair is two results."""
        slots, shapes = (*self.params, *self.result.split("+")), (*params, *results)
        shown = dict(zip(slots, shapes, strict=False))
        overloads = [shown.get(slot, NO_SHAPE) for slot in "TU"[: len(self.domains)]]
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
) -> list[Row]:
    """In a signature such as "T i1!is_zero_poison -> T", "!" marks a literal and gives its name."""
    *params, _, result = signature.split()
    slots = tuple(param.partition("!")[0] for param in params)
    immediates = {at: param.partition("!")[2] for at, param in enumerate(params) if "!" in param}
    overloaded = dict.fromkeys(slot for slot in (*result.split("+"), *slots) if slot in ("T", "U"))
    spelled = tuple(suffixes.split() if suffixes else overloaded)
    listed = tuple(filter(None, domains.split(", ")))
    return [
        Row(name, feature, slots, result, listed, spelled, immediates, literal_limit, meaning, mlir)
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
    return ".".join(words[:end])
