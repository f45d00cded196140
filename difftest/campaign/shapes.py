"""The shape of a case: which kinds of operation it has. It tells apart bugs that leave no crash site."""

import functools
import re
from typing import Any

from difftest.ir.language import language
from difftest.model.cases import Case

# These only carry values to and from the operations at fault.
_PLUMBING = re.compile(
    r"local\..*|global\.[gs]et|.*\.const(ant)?|drop|nop|end|else|block|return|call|ret|br|.*\.(yield|return|func)"
    r"|.*reinterpret.*|.*bitcast|(extract|insert)value|builtin\.module"
)
_COMPARISON = re.compile(r"\.(eqz?|ne|[lg][te](_[su])?)$")
_VECTOR_PREFIX = re.compile(r"^[if]\d+x\d+\.")


@functools.cache
def family_of(operator: str) -> str:
    """One bug usually shows at several widths, and under several comparisons."""
    general = _COMPARISON.sub(".compare", _VECTOR_PREFIX.sub("v128.", operator))
    return re.sub(r"(?<!^v)(?<!\d)\d+", "", general)


def shape_of(case: Case[Any]) -> frozenset[str]:
    operators = language(case.ir).count_operators(case.program)
    return frozenset(family_of(name) for name in operators if not _PLUMBING.fullmatch(name))


def operators_of(ir: str, family: str) -> frozenset[str]:
    return frozenset(name for name in language(ir).operators if family_of(name) == family)
