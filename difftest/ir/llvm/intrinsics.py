"""The intrinsics that difftest models, one row each."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from difftest.ir.llvm.types import (
    I1,
    I8,
    I32,
    I64,
    PTR,
    VOID,
    FloatType,
    FunctionType,
    IntType,
    StructType,
    Type,
    VectorType,
)

# A row's types are written in terms of T and U, the types that it is overloaded on.
_SLOTS: dict[str, Callable[[Type, Type], Type]] = {
    "T": lambda t, u: t,
    "U": lambda t, u: u,
    "lane": lambda t, u: t.scalar,
    "mask": lambda t, u: t.with_scalar(I1),
    "T+mask": lambda t, u: StructType((t, t.with_scalar(I1))),
    "T+U": lambda t, u: StructType((t, u)),
    "void": lambda t, u: VOID,
    "ptr": lambda t, u: PTR,
    "i1": lambda t, u: I1,
    "i8": lambda t, u: I8,
    "i32": lambda t, u: I32,
    "i64": lambda t, u: I64,
}
DOMAINS: dict[str, Callable[[Type], bool]] = {
    "int": lambda t: t.is_integer,
    "float": lambda t: t.is_float,
    "byte pairs": lambda t: t.is_integer and t.scalar.bits % 16 == 0,
    "ordering": lambda t: t.is_integer and t.scalar.bits >= 2,
    "scalar int": lambda t: isinstance(t, IntType),
    "int vector": lambda t: t.is_integer and t.lanes is not None,
    "float vector": lambda t: t.is_float and t.lanes is not None,
    "vector": lambda t: t.lanes is not None,
    "pointer": lambda t: t.is_pointer,
    "any": lambda t: t.bits > 0,
}


@dataclass(frozen=True, slots=True)
class Intrinsic:
    name: str  # without "llvm." and the type suffixes
    feature: str
    params: tuple[str, ...]  # keys of _SLOTS
    result: str
    domains: tuple[str, ...]  # of T, then of U: keys of DOMAINS
    suffixes: tuple[str, ...]  # the slots that the symbol spells out
    immediates: frozenset[int]  # the parameters that take only a literal

    def overloads(self, params: Sequence[Type], result: Type | None = None) -> tuple[Type, ...]:
        """T and U, as these types show them. Raises ValueError if they do not."""
        shown = dict(zip(self.params, params, strict=False))
        if isinstance(result, StructType) and self.result == "T+U" and result.fields:
            shown["U"] = result.fields[-1]
        elif result is not None:
            shown.setdefault(self.result, result)
        if any(slot not in shown for slot in "TU"[: len(self.domains)]):
            raise ValueError(f"llvm.{self.name} needs {len(self.params)} arguments and its result type")
        return tuple(shown[slot] for slot in "TU"[: len(self.domains)])

    def accepts(self, *overloads: Type) -> bool:
        in_domain = all(DOMAINS[domain](type) for domain, type in zip(self.domains, overloads, strict=True))
        by_lane = (
            type for domain, type in zip(self.domains, overloads, strict=True) if domain != "scalar int"
        )
        return in_domain and len({type.lanes for type in by_lane}) <= 1

    def signature(self, *overloads: Type) -> FunctionType:
        t, u, *_ = *overloads, VOID, VOID
        return FunctionType(_SLOTS[self.result](t, u), [_SLOTS[slot](t, u) for slot in self.params])

    def symbol(self, *overloads: Type) -> str:
        t, u, *_ = *overloads, VOID, VOID
        return ".".join(["llvm", self.name, *(_mangle(_SLOTS[slot](t, u)) for slot in self.suffixes)])


def _mangle(type: Type) -> str:
    if isinstance(type, VectorType):
        return f"v{type.count}{_mangle(type.element)}"
    return "p0" if type is PTR else f"f{type.bits}" if isinstance(type, FloatType) else str(type)


# Names, feature, parameters ("!" marks a literal), result, domains, suffixes.
# fmt: off
_ROWS = (
    ("ctpop bitreverse", "bit_intrinsics", "T", "T", "int", "T"),
    ("bswap", "bit_intrinsics", "T", "T", "byte pairs", "T"),
    ("ctlz cttz", "bit_intrinsics", "T i1!", "T", "int", "T"),
    ("fshl fshr", "bit_intrinsics", "T T T", "T", "int", "T"),
    ("abs", "minmax_intrinsics", "T i1!", "T", "int", "T"),
    ("smin smax umin umax", "minmax_intrinsics", "T T", "T", "int", "T"),
    ("scmp ucmp", "compare_intrinsics", "T T", "U", "int,ordering", "U T"),
    ("sadd.with.overflow uadd.with.overflow ssub.with.overflow usub.with.overflow "
     "smul.with.overflow umul.with.overflow", "overflow_intrinsics", "T T", "T+mask", "int", "T"),
    ("sadd.sat uadd.sat ssub.sat usub.sat sshl.sat ushl.sat",
     "saturating_intrinsics", "T T", "T", "int", "T"),
    ("fptosi.sat fptoui.sat", "saturating_intrinsics", "T", "U", "float,int", "U T"),

    ("fabs sqrt floor ceil trunc rint nearbyint round roundeven canonicalize",
     "float_intrinsics", "T", "T", "float", "T"),
    ("copysign minnum maxnum", "float_intrinsics", "T T", "T", "float", "T"),
    ("fma fmuladd", "float_intrinsics", "T T T", "T", "float", "T"),
    ("lround llround lrint llrint", "float_intrinsics", "T", "U", "float,int", "U T"),
    ("minimum maximum", "minimum_intrinsics", "T T", "T", "float", "T"),
    ("minimumnum maximumnum", "newer_float_intrinsics", "T T", "T", "float", "T"),
    ("is.fpclass", "newer_float_intrinsics", "T i32!", "mask", "float", "T"),
    ("ldexp", "newer_float_intrinsics", "T U", "T", "float,int", "T U"),
    ("frexp", "newer_float_intrinsics", "T", "T+U", "float,int", "T U"),

    ("vector.reduce.add vector.reduce.mul vector.reduce.and vector.reduce.or vector.reduce.xor "
     "vector.reduce.smin vector.reduce.smax vector.reduce.umin vector.reduce.umax",
     "reduction_intrinsics", "T", "lane", "int vector", "T"),
    ("vector.reduce.fadd vector.reduce.fmul", "reduction_intrinsics", "lane T", "lane", "float vector", "T"),
    ("vector.reduce.fmin vector.reduce.fmax", "reduction_intrinsics", "T", "lane", "float vector", "T"),
    ("vector.reduce.fminimum vector.reduce.fmaximum",
     "newer_float_intrinsics", "T", "lane", "float vector", "T"),
    ("experimental.cttz.elts", "search_intrinsics", "T i1!", "U", "int vector,scalar int", "U T"),

    ("memcpy memmove memcpy.inline", "memory_intrinsics", "ptr ptr T i1!", "void", "scalar int", "ptr ptr T"),
    ("memset", "memory_intrinsics", "ptr i8 T i1!", "void", "scalar int", "ptr T"),
    ("ptrmask", "pointer_intrinsics", "T U", "T", "pointer,int", "T U"),
    ("load.relative", "pointer_intrinsics", "ptr T", "ptr", "scalar int", "T"),
    ("threadlocal.address", "thread_locals", "ptr", "ptr", "", "ptr"),
    ("masked.load", "masked_intrinsics", "ptr i32! mask T", "T", "vector", "T ptr"),
    ("masked.store", "masked_intrinsics", "T ptr i32! mask", "void", "vector", "T ptr"),
    ("masked.gather", "masked_intrinsics", "U i32! mask T", "T", "vector,pointer", "T U"),
    ("masked.scatter", "masked_intrinsics", "T U i32! mask", "void", "vector,pointer", "T U"),

    # These are spelled as in LLVM 14. Later releases upgrade them as they read.
    ("lifetime.start lifetime.end", "lifetime_intrinsics", "i64! ptr", "void", "", "ptr"),
    ("stacksave", "dynamic_alloca", "", "ptr", "", ""),
    ("stackrestore", "dynamic_alloca", "ptr", "void", "", ""),
    ("va_start va_end", "varargs", "ptr", "void", "", ""),
    ("va_copy", "varargs", "ptr ptr", "void", "", ""),

    ("assume", "hint_intrinsics", "i1", "void", "", ""),
    ("expect", "hint_intrinsics", "T T", "T", "int", "T"),
    ("donothing sideeffect", "hint_intrinsics", "", "void", "", ""),
    ("trap", "trap", "", "void", "", ""),
    ("ubsantrap", "trap", "i8!", "void", "", ""),
)
# fmt: on

INTRINSICS: dict[str, Intrinsic] = {
    name: Intrinsic(
        name,
        feature,
        tuple(slot.rstrip("!") for slot in params.split()),
        result,
        tuple(filter(None, domains.split(","))),
        tuple(suffixes.split()),
        frozenset(index for index, slot in enumerate(params.split()) if slot.endswith("!")),
    )
    for names, feature, params, result, domains, suffixes in _ROWS
    for name in names.split()
}


def _is_type_suffix(word: str) -> bool:
    return word[:1] in ("i", "f", "v", "p") and word[1:2].isdigit()


@functools.lru_cache(maxsize=4096)
def intrinsic_name(symbol: str) -> str:
    """ "ctpop" for `llvm.ctpop.i32`, modelled or not; "" for a symbol that is not an intrinsic's."""
    if not symbol.startswith("llvm."):
        return ""
    words = symbol.split(".")[1:]
    end = next((index for index, word in enumerate(words) if index and _is_type_suffix(word)), len(words))
    return ".".join(words[:end])


def is_annotation(symbol: str) -> bool:
    """Whether it is an intrinsic that only carries metadata. The reader drops these."""
    return symbol.startswith(("llvm.dbg.", "llvm.experimental.noalias.scope.decl", "llvm.pseudoprobe"))
