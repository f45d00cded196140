"""Loads and calls a user's oracle in a worker, where its hang, exit or segfault does no harm."""

from collections.abc import Iterator
from typing import Any

from difftest.ir.callables import Takes, load_function
from difftest.ir.language import IR_NAMES, language
from difftest.model.errors import UsageError
from difftest.oracles.callables import Abilities, Request, abilities_of, answers
from difftest.oracles.registry import ENTRY_POINT_GROUP

# A worker is forked from here after each crash, and need not then load them again.
for _name in IR_NAMES:
    language(_name)


def run(message: tuple[str, Abilities | None, Request | None]) -> Iterator[object]:
    """Replies with each call's result, or with the function's abilities if there is no request."""
    name, abilities, request = message
    try:
        function: Any = load_function(name, ENTRY_POINT_GROUP)
        if abilities and request:
            yield from answers(function, _with_module(request, abilities))
        else:
            yield abilities_of(function, name)
    except UsageError as error:
        yield error


def _with_module(request: Request, abilities: Abilities) -> Request:
    if abilities.takes is not Takes.MODULE:
        return request
    ir, data = language(abilities.ir), request.program
    return request._replace(
        program=ir.decode(data) if isinstance(data, bytes) else ir.parse(str(data)).program
    )
