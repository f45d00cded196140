"""Which releases of LLVM can read what a module says, beyond its instructions."""

import re
from collections.abc import Iterator
from functools import lru_cache

from difftest.ir.llvm.attributes import CAPTURES_NONE, NO_ATTRIBUTES, Attributes, attribute_name
from difftest.ir.llvm.editing import clone_module
from difftest.ir.llvm.instructions import Call
from difftest.ir.llvm.keywords import FIRST_RELEASE, OLDEST_RELEASE
from difftest.ir.llvm.metadata import Node
from difftest.ir.llvm.module import Function, Module, Symbol
from difftest.ir.llvm.stripping import MODULE_FLAGS, Decoration, decorations
from difftest.ir.llvm.text.spell_attributes import OLD_SPELLINGS
from difftest.ir.llvm.values import ScalarConstant

_MINIMUM_BEHAVIOUR, _RELEASE_OF_MINIMUM = 8, 15  # how a module flag such as "PIC Level" is merged


@lru_cache(maxsize=4096)
def release_of(text: str) -> int:
    """The first that reads an attribute, a qualifier or a calling convention as it is printed."""
    words = [] if text in OLD_SPELLINGS else re.findall(r"\w+", text.partition('"')[0])
    return max((FIRST_RELEASE.get(word, OLDEST_RELEASE) for word in words), default=OLDEST_RELEASE)


def _needs(said: Attributes) -> Iterator[tuple[str, int]]:
    for name in said.names if said is not NO_ATTRIBUTES else ():
        if name != "captures" or said.captures != CAPTURES_NONE:
            yield name, FIRST_RELEASE.get(name, OLDEST_RELEASE)


def _flag_need(flag: Node) -> tuple[str, int]:
    behaviour, key, *_ = *flag.operands, None, None
    is_minimum = isinstance(behaviour, ScalarConstant) and behaviour.bits == _MINIMUM_BEHAVIOUR
    return str(key), _RELEASE_OF_MINIMUM if is_minimum else OLDEST_RELEASE


def needs_of(owner: object) -> Iterator[tuple[str, int]]:
    """The names of a module's, a symbol's or a call's decorations, each with the first release to read it."""
    texts: frozenset[str] = frozenset()
    values: list[Attributes] = []
    if isinstance(owner, Module):
        yield from map(_flag_need, owner.named_metadata.get(MODULE_FLAGS, ()))
    elif isinstance(owner, Call):
        texts, values = owner.function_attributes, [owner.attributes, *owner.arg_attributes.values()]
    elif isinstance(owner, Function):
        texts, values = owner.attributes, [owner.result_attributes]
    elif not isinstance(owner, Symbol):
        values = [getattr(owner, "attributes", NO_ATTRIBUTES)]
    if isinstance(owner, Symbol):
        yield from ((word, release_of(word)) for word in owner.qualifiers)
    yield from ((attribute_name(text), release_of(text)) for text in texts)
    for said in values:
        yield from _needs(said)


def for_release(module: Module, major: int) -> Module:
    """A copy without the attributes and module flags that this release cannot read.

    They are all promises or hints, so whatever the module may do, the copy may do too.
    """
    clone = clone_module(module)
    for decoration in [each for each in decorations(clone) if _is_newer(each, major)]:
        decoration.remove(decoration.owner)
    return clone


def _is_newer(decoration: Decoration, major: int) -> bool:
    return decoration.kind != "metadata" and any(
        name == decoration.name and release > major for name, release in needs_of(decoration.owner)
    )
