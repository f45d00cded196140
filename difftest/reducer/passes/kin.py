"""Operators that compilers treat alike, so that one bug tends to show on all of them.

Where a case fails with any of them the reducer settles on the same one, and its examples come out alike.
"""

import functools
import re

from difftest.ir.language import language

# Two operators of any IR are kin if their names differ only in what one of these matches.
_VARYING_PARTS = [
    re.compile(pattern)
    for pattern in (
        r"^i\d+\.atomic\..*",
        r"(?<=\.)(ceil|floor|trunc|nearest|round|roundeven|rint|nearbyint)$",
        r"\b((div|rem)_[su]|[su](div|rem)|(floordiv|ceildiv|div|rem)[su]i)$",
        r"[su]?(min|max)(_[su]|[su]i)?",
        r"\b(rot|fsh)[lr]$",
        r"[su](add|sub|mul)(?=\.(with|sat))|(add|sub)_sat_[su]",
        r"\b(f(add|sub|mul)|(add|sub|mul)f)$",
        r"\b[su](?=itofp)|(?<=fpto)[su]",
    )
]


def kin_of(ir: str, operator: str) -> list[str]:
    """The others of its kind. They need not have its type."""
    return [name for name in _clans(ir).get(_clan_of(operator), ()) if name != operator]


@functools.cache
def _clans(ir: str) -> dict[str, list[str]]:
    clans: dict[str, list[str]] = {}
    for name in sorted(language(ir).operators, key=lambda name: (len(name), name)):
        clans.setdefault(_clan_of(name), []).append(name)
    return clans


@functools.cache
def _clan_of(operator: str) -> str:
    for number, part in enumerate(_VARYING_PARTS):
        if part.search(operator):
            return part.sub(f"<{number}>", operator, count=1)
    return operator
