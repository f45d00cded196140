"""Writes attributes, in an older spelling where one means the same, so that more releases read them."""

from functools import lru_cache, reduce
from operator import and_

from difftest.ir.llvm.attributes import (
    CAPTURES_ALL,
    CAPTURES_NONE,
    NO_ATTRIBUTES,
    OLD_MEMORY_ATTRIBUTES,
    Attributes,
)
from difftest.ir.llvm.keywords import FLOAT_CLASSES
from difftest.ir.llvm.types import Type
from difftest.ir.numerics.integers import signed

_OLD_PAIRS = [
    (place, access)
    for place in ("argmemonly", "inaccessiblememonly", "inaccessiblemem_or_argmemonly")
    for access in ("readonly", "writeonly")
]
OLD_SPELLINGS = {
    str(reduce(and_, (OLD_MEMORY_ATTRIBUTES[word] for word in words))): " ".join(words)
    for words in (*zip(OLD_MEMORY_ATTRIBUTES), *_OLD_PAIRS)
}


@lru_cache(maxsize=1024)
def spell_function_attributes(attributes: frozenset[str]) -> str:
    return " ".join(
        sorted((OLD_SPELLINGS.get(it, it) for it in attributes), key=lambda it: (it[0] == '"', it))
    )


def spell_attributes(said: Attributes, type: Type) -> str:
    if said is NO_ATTRIBUTES:
        return ""
    words = sorted(said.flags)
    if said.captures != CAPTURES_ALL:
        words.append("nocapture" if said.captures == CAPTURES_NONE else str(said.captures))
    words += [f"align {said.align}"] if said.align else []
    for word, argument in (
        ("dereferenceable", said.dereferenceable),
        ("dereferenceable_or_null", said.dereferenceable_or_null),
        ("byval", said.byval),
        ("sret", said.sret),
        *said.typed,
        ("initializes", ", ".join(map(str, said.initializes))),
        ("nofpclass", _float_classes(said.nofpclass)),
    ):
        words += [f"{word}({argument})"] if argument else []
    for low, high in said.ranges[:1]:
        lane = type.scalar
        words.append(f"range({lane} {signed(low, lane.bits)}, {signed(high, lane.bits)})")
    return " ".join(words)


def _float_classes(mask: int) -> str:
    return " ".join(name for name, bit in FLOAT_CLASSES.items() if bit.bit_count() == 1 and bit & mask)
