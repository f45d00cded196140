"""The calls for a program that comes with none. They are the same every time."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import cycle, product
from typing import Any

from difftest.generators.values import CALLS_PER_EXPORT, boundary_calls
from difftest.ir.language import language
from difftest.ir.numerics import lanes
from difftest.ir.numerics.floats import format_of
from difftest.ir.numerics.integers import ones, sign_bit, wrap
from difftest.model.arrays import takes_arrays
from difftest.model.cases import Call, Case
from difftest.model.choices import SeededChoices
from difftest.model.limits import FUZZ_LIMITS
from difftest.model.outcomes import Result, Status
from difftest.model.values import Kind, Literal, Shape, Signature
from difftest.routes.array_calls import Search

CALLS_IN_ALL = 64  # for all exports together, unless they are many
_INTEGER = re.compile(r"(?<![\w.%$@#^])-?(?:0x[0-9a-fA-F]{1,32}|\d{1,39})(?![\w.])")
_MOST_LITERALS = 200
_LITERAL_SHAPES = (Shape(Kind.INT, 32), Shape(Kind.INT, 64))
_CORNERS = 5
_MOST_ARRAY_CALLS = 16
_LIMITS = replace(FUZZ_LIMITS, fuel=100_000)


def with_calls(case: Case[Any], count: int = CALLS_PER_EXPORT) -> Case[Any]:
    """Boundary arguments for each export, whatever it does with them. This runs nothing."""
    if case.calls:
        return case
    exports, numbers = language(case.ir).exports(case.program), _numbers_in(case)
    literals = [Literal(shape, wrap(number, shape.bits)) for number in numbers for shape in _LITERAL_SHAPES]
    plain = {name: signature for name, signature in exports.items() if not takes_arrays(signature)}
    searches = (Search(case, name, exports[name], numbers) for name in exports if name not in plain)
    guessed = (call for search in searches for call in search.guesses(count))
    return replace(case, calls=(*boundary_calls(SeededChoices("calls"), plain, literals, count), *guessed))


def _numbers_in(case: Case[Any]) -> list[int]:
    texts = dict.fromkeys(_INTEGER.findall(language(case.ir).format_program(case.program)))
    return [int(text, 16 if "x" in text else 10) for text in list(texts)[:_MOST_LITERALS]]


def with_inputs(
    case: Case[Any], total: int = CALLS_IN_ALL, functions: Mapping[str, str] | None = None, after: Any = None
) -> Case[Any]:
    """Calls on which the program is defined, so that one function cannot hide another.

    They call the keys of `functions`, or all exports. Its values name their twins in the program `after`.
    """
    exports = language(case.ir).exports(case.program)
    functions = {name: name for name in exports} if functions is None else functions
    count = max(CALLS_PER_EXPORT, total // (len(functions) or 1))
    if case.ir == "llvm":
        from difftest.generators.inputs.calls import searched, with_world

        return with_world(case) if case.calls else searched(case, count, functions, after)
    if case.calls:
        return case
    plain = [name for name in functions if not takes_arrays(exports[name])]
    corners = (call for name in plain for call in _corner_calls(name, exports[name]))
    seeded = (call for call in with_calls(case, count).calls if call.function in plain)
    case = _finishing(case, tuple(dict.fromkeys([*corners, *seeded])))
    return _with_array_calls(case, {name: exports[name] for name in functions if name not in plain}, count)


def _with_array_calls(case: Case[Any], signatures: Mapping[str, Signature], count: int) -> Case[Any]:
    """They go before the last call, which may end the run."""
    calls, uncalled, numbers = list[Call](), list(case.uncalled), _numbers_in(case) if signatures else []
    for name, signature in signatures.items():
        search = Search(case, name, signature, numbers)
        calls += (found := search.calls(min(count, _MOST_ARRAY_CALLS)))
        uncalled += [] if found else [(name, search.failure)]
    return replace(case, calls=(*case.calls[:-1], *calls, *case.calls[-1:]), uncalled=tuple(uncalled))


def _corner_calls(name: str, signature: Signature) -> Iterator[Call]:
    for pair in product(range(_CORNERS), repeat=2):
        yield Call(name, tuple(map(_corner, signature.params, cycle(pair))))


def _corner(shape: Shape, index: int) -> int:
    width = shape.lane_bits
    if shape.is_float:
        form = format_of(shape)
        lane = (form.one, 0, form.negate(0), form.infinity, form.nan)[index]
    elif shape.kind in (Kind.REFERENCE, Kind.ADDRESS):
        lane = 0
    else:
        lane = (1, 0, ones(width), sign_bit(width), sign_bit(width) - 1)[index]
    return lanes.splat(lane, width, shape.lanes or 1)


def _finishing(case: Case[Any], calls: tuple[Call, ...]) -> Case[Any]:
    """A call that ends the run would hide all those after it, so only one such is kept, as the last."""
    kept: list[Call] = []
    ending: dict[str, tuple[Call, Result]] = {}
    while calls and (results := language(case.ir).interpret(replace(case, calls=calls), _LIMITS).calls):
        kept += calls[: len(results) - results[-1].ends_run]
        stopper, calls = calls[len(results) - 1], calls[len(results) :]
        if results[-1].ends_run and len(results) > 1 and results[-1].reason == "fuel":
            calls = (stopper, *calls)  # the earlier calls had used some of it
        elif results[-1].ends_run:
            ending.setdefault(stopper.function, (stopper, results[-1]))
    called = {call.function for call in kept}
    unfinished = [it for name, it in ending.items() if name not in called]
    # One that is only slow may be a whole program, which gets all the fuel there is.
    last = [it for it in unfinished if it[1].status.is_defined or it[1].status is Status.EXHAUSTED]
    last = [it for it in last if it[1].status.is_defined or not it[0].args or it[0].function == "main"][:1]
    uncalled = (
        (call.function, f"reference {result.status}: {result.reason}")
        for call, result in unfinished
        if (call, result) not in last
    )
    last = last or [it for it in ending.values() if it[1].status.is_defined][:1]
    return replace(case, calls=(*kept, *calls, *(call for call, _ in last)), uncalled=tuple(uncalled))
