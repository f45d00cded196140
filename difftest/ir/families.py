"""Operators that compilers treat alike, so that one bug tends to show on all of them.

A family lists the endings in which its members' names differ: "min max" joins `f32.min` and `f32.max`.
"""

from collections.abc import Iterable, Iterator

# Of LLVM's instructions and intrinsics, and so of MLIR's `llvm` dialect.
LLVM_FAMILIES = (
    "sdiv udiv srem urem",
    "smin smax umin umax",
    "fshl fshr",
    "sadd.sat uadd.sat ssub.sat usub.sat",
    "sadd.with.overflow uadd.with.overflow ssub.with.overflow usub.with.overflow"
    " smul.with.overflow umul.with.overflow",
    "fadd fsub fmul",
    "ceil floor trunc round roundeven rint nearbyint",
    *("minnum maxnum", "minimum maximum", "minimumnum maximumnum", "fmin fmax", "fminimum fmaximum"),
    *("sitofp uitofp", "fptosi fptoui", "fptosi.sat fptoui.sat"),
)


def family_names(operator: str, families: Iterable[str]) -> Iterator[str]:
    """What the members of its family would be called. Not all of them need exist."""
    for endings in map(str.split, families):
        for ending in endings:
            if f".{operator}".endswith(f".{ending}"):
                yield from (operator.removesuffix(ending) + other for other in endings)
