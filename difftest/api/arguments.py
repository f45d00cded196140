"""Calls for a program that comes with none, where they alone decide whether an assertion holds."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, product
from typing import Any

from difftest.generators.values import CALLS_PER_EXPORT
from difftest.ir.language import language
from difftest.ir.numerics import lanes
from difftest.ir.numerics.floats import FORMAT_OF_WIDTH
from difftest.ir.numerics.integers import ones, sign_bit
from difftest.model.cases import Call, Case
from difftest.model.limits import FUZZ_LIMITS
from difftest.model.values import Kind, Shape, Signature
from difftest.routes.case_files import with_calls

_SEEDED_CALLS = 64  # for all exports together, unless they are many
_CORNERS = 5
_LIMITS = replace(FUZZ_LIMITS, fuel=100_000)


def with_thorough_calls(case: Case[Any]) -> Case[Any]:
    """Each pair of extreme arguments and some seeded ones, less those on which it is undefined or slow."""
    exports = language(case.ir).exports(case.program)
    seeded = with_calls(case, max(CALLS_PER_EXPORT, _SEEDED_CALLS // (len(exports) or 1))).calls
    corners = (call for name, signature in exports.items() for call in _corner_calls(name, signature))
    calls = tuple(dict.fromkeys([*corners, *seeded]))
    return replace(case, calls=tuple(_finishing(case, calls)) or calls)


def _corner_calls(name: str, signature: Signature) -> Iterator[Call]:
    for pair in product(range(_CORNERS), repeat=2):
        yield Call(name, tuple(map(_corner, signature.params, cycle(pair))))


def _corner(shape: Shape, index: int) -> int:
    width = shape.lane_bits
    if shape.kind is Kind.FLOAT:
        form = FORMAT_OF_WIDTH[width]
        lane = (form.one, 0, form.negate(0), form.infinity, form.nan)[index]
    elif shape.kind in (Kind.REFERENCE, Kind.ADDRESS):
        lane = 0
    else:
        lane = (1, 0, ones(width), sign_bit(width), sign_bit(width) - 1)[index]
    return lanes.splat(lane, width, shape.lanes or 1)


def _finishing(case: Case[Any], calls: tuple[Call, ...]) -> Iterator[Call]:
    """One that does not finish would hide all those after it."""
    while calls and (results := language(case.ir).interpret(replace(case, calls=calls), _LIMITS).calls):
        yield from (call for call, result in zip(calls, results, strict=False) if not result.ends_run)
        calls = calls[len(results) :]
