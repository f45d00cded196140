"""The shape of a case: which kinds of operation it has. It names findings and groups them in reports."""

import functools
import re
from typing import Any

from difftest.ir.language import language
from difftest.model.cases import Case

# These only carry values to and from the operations at fault.
_PLUMBING = re.compile(
    r"local\..*|global\.[gs]et|.*\.const(ant)?|drop|nop|end|else|block|return|call|ret|br|.*\.(yield|return|func)"
    r"|ref\.null|.*reinterpret.*|.*bitcast|(extract|insert)value|builtin\.module"
)
_COMPARISON = re.compile(r"\.(eqz?|ne|[lg][te](_[su])?)$")
_VECTOR_PREFIX = re.compile(r"^[if]\d+x\d+\.")
_FAMILY_NAMES = {
    "typed_select": "select",
    **dict.fromkeys(["sitofp", "uitofp"], "itofp"),
    **dict.fromkeys(["fptosi", "fptoui"], "fptoi"),
    **dict.fromkeys(
        ["struct.new", "struct.new_default", "array.new", "array.new_default", "array.new_fixed"], "new"
    ),
    **dict.fromkeys(["array.get_s", "array.get_u"], "array.get"),
    **dict.fromkeys(["struct.get_s", "struct.get_u"], "struct.get"),
    **dict.fromkeys(["array.new_data", "array.new_elem"], "new_from_segment"),
    **dict.fromkeys(["ref.test_non_null", "ref.test_nullable", "br_on_cast", "br_on_cast_fail"], "cast"),
    **dict.fromkeys(["ref.cast_non_null", "ref.cast_nullable"], "cast"),
}
# A Wasm loop counts and branches in one of many ways, and which one says nothing about a bug.
_LOOP_PLUMBING = frozenset({"if", "br_if", "i.add", "i.sub", "i.compare"})


@functools.cache
def family_of(operator: str) -> str:
    """One bug usually shows at several widths, under several comparisons, and on several kinds of object."""
    if operator in _FAMILY_NAMES:
        return _FAMILY_NAMES[operator]
    general = _COMPARISON.sub(".compare", _VECTOR_PREFIX.sub("v128.", operator))
    return re.sub(r"(?<!^v)(?<!\d)\d+", "", general)


def shape_of(case: Case[Any]) -> frozenset[str]:
    operators = language(case.ir).count_operators(case.program)
    families = frozenset(family_of(name) for name in operators if not _PLUMBING.fullmatch(name))
    return families - _LOOP_PLUMBING if "loop" in families else families


def are_similar(ir: str, operator: str, other: str) -> bool:
    return family_of(operator) == family_of(other) or other in language(ir).similar_operators(operator)
