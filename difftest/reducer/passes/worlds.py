"""Simpler worlds: less in them, and plainer values."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from operator import sub
from typing import Any, TypeAlias

from difftest.ir.language import language
from difftest.model.cases import Call, Case
from difftest.model.values import Kind
from difftest.model.world import BLOCK_NAMES, EMPTY_WORLD, Answer, Ending, Input, Place, World, Write
from difftest.reducer.driver import Edits, deletions, one_of
from difftest.reducer.passes.arguments import simpler_values

_Item: TypeAlias = tuple[str, int, int]  # a field of the world or of an answer, the answer, and a position


def trim_world(case: Case[Any]) -> Edits[Case[Any], int]:
    world = case.world or EMPTY_WORLD
    items = [
        (name, -1, at) for name in ("answers", "contents", "sizes") for at in range(len(getattr(world, name)))
    ]
    for number, answer in enumerate(world.answers):
        items += [("writes", number, at) for at in range(len(answer.writes))]
        items += [("reads", number, at) for at in range(len(answer.reads)) if answer.key is None]
    return deletions(items, lambda kept: case.in_world(_with_only(world, set(kept))))


def _with_only(world: World, kept: set[_Item]) -> World:
    def part(owner: World | Answer, name: str, number: int = -1) -> Any:
        return tuple(it for at, it in enumerate(getattr(owner, name)) if (name, number, at) in kept)

    answers = (
        replace(
            it, writes=part(it, "writes", at), reads=part(it, "reads", at) if it.key is None else it.reads
        )
        for at, it in enumerate(world.answers)
        if ("answers", -1, at) in kept
    )
    return World(part(world, "sizes"), world.symbols, part(world, "contents"), tuple(answers))


def simplify_world(case: Case[Any]) -> Edits[Case[Any], Any]:
    if case.world is None:
        return one_of([])
    worlds = [None, *_simpler(case.world)]
    shifts = (partial(_shifted, case, case.world, place) for place in _lowest_places(case, case.world))
    return one_of([*(partial(case.in_world, world) for world in worlds), *shifts])


def _places_passed(case: Case[Any], world: World, call: Call) -> list[Place | None]:
    pairs = zip(call.args, language(case.ir).exports(case.program)[call.function].params, strict=True)
    return [world.place_at(arg, it.bits) if it.kind is Kind.ADDRESS else None for arg, it in pairs]


def _lowest_places(case: Case[Any], world: World) -> list[Place]:
    """Of each block whose start no argument points to."""
    places = (place for call in case.calls for place in _places_passed(case, world, call) if place)
    lowest = {place.base: place for place in sorted(places, reverse=True)}
    return [place for place in lowest.values() if place.offset and place.base < len(BLOCK_NAMES)]


def _shifted(case: Case[Any], world: World, start: Place) -> Case[Any]:
    """Without the bytes of a block that come before a place."""

    def shift_of(place: Place | None) -> int:
        return start.offset if place and place.base == start.base else 0

    sizes = tuple((number, max(0, size - shift_of(Place(number)))) for number, size in world.sizes)
    moved = (Write(at._replace(offset=at.offset - shift_of(at)), value) for at, value in world.contents)
    calls = (
        replace(it, args=tuple(map(sub, it.args, map(shift_of, _places_passed(case, world, it)))))
        for it in case.calls
    )
    smaller = replace(world, sizes=sizes, contents=tuple(it for it in moved if it.place.offset >= 0))
    return replace(case, calls=tuple(calls)).in_world(smaller)


def _simpler(world: World) -> Iterator[World]:
    for at, (number, size) in enumerate(world.sizes):
        for less in sorted({0, 4, 8, size // 2 // 4 * 4, size - 4}):
            yield from [replace(world, sizes=_put(world.sizes, at, (number, less)))] * (0 <= less < size)
    for contents in _simpler_writes(world.contents):
        yield replace(world, contents=contents)
    for at, answer in enumerate(world.answers):
        for simpler in _simpler_answers(answer):
            yield replace(world, answers=_put(world.answers, at, simpler))


def _simpler_answers(answer: Answer) -> Iterator[Answer]:
    if answer.ending is not Ending.RETURNS:
        yield replace(answer, ending=Ending.RETURNS)
    for at, read in enumerate(answer.reads if answer.key is None else ()):
        for size in (size for size in (1, 4, 8) if size < read.size):
            yield replace(answer, reads=_put(answer.reads, at, read._replace(size=size)))
    for at, result in enumerate(answer.results):
        yield from (replace(answer, results=_put(answer.results, at, it)) for it in _simpler_inputs(result))
    yield from (replace(answer, writes=writes) for writes in _simpler_writes(answer.writes))


def _simpler_writes(writes: tuple[Write, ...]) -> Iterator[tuple[Write, ...]]:
    for at, (place, value) in enumerate(writes):
        yield from (_put(writes, at, Write(place, it)) for it in _simpler_inputs(value))


def _simpler_inputs(given: Input) -> Iterator[Input]:
    return (Input(given.shape, bits) for bits in simpler_values(given.bits, given.shape))


def _put(items: tuple[Any, ...], at: int, new: object) -> tuple[Any, ...]:
    return (*items[:at], new, *items[at + 1 :])
