"""Thousands of further arguments for a case's functions.

Python cannot afford to draw each, so a column is put together from stretches of a few pools of lanes.
"""

import functools
from collections.abc import Iterable, Sequence
from itertools import accumulate, filterfalse
from operator import mul
from random import Random
from typing import Any

from difftest.generators.values import VECTOR_LANES, boundary_value
from difftest.ir.language import language
from difftest.ir.numerics import lanes
from difftest.ir.numerics.floats import format_of
from difftest.ir.numerics.integers import ones, signed
from difftest.model.cases import Call, Case
from difftest.model.choices import Choices, SeededChoices
from difftest.model.outcomes import START_STEP, Outcome, Result, Status
from difftest.model.screens import Screen, Watch, lane_bytes, packed, value_bytes
from difftest.model.state import CHUNK_BYTES
from difftest.model.values import Kind, Literal, Open, Shape

_STEPS_PER_CALL, _BYTES_PER_CALL = 600, 128  # of arguments. Calls that take more are fewer
_FEWEST_ROWS = 64
_MOST_TO_ENUMERATE = 1 << 16
_MOST_WATCHES, _MOST_LITERALS = 4, 100
_POOL_LANES, _STRETCHES, _SHORTEST_STRETCH = 1024, 12, 128  # a column has about so many; in lanes
_NUMBERS = (Kind.INT, Kind.FLOAT, Kind.BFLOAT, Kind.UNTYPED_VECTOR)


def screens_for(case: Case[Any], outcome: Outcome, calls: int, choices: Choices) -> list[Screen]:
    """With about so many calls in all, and none if they take long. `outcome` is the reference's."""
    ir, seen = language(case.ir), _seen_of(case, outcome)
    exports = ir.exports(case.program)
    params = {
        name: exports[name].params
        for name, it in seen.items()
        if all(shape.kind in _NUMBERS for shape in (*exports[name].params, *exports[name].results))
        and any(map(_is_free, exports[name].params, it.columns))
    }
    if not params:
        return []
    steps = max(1, outcome.fuel_used * len(params) // len(outcome.calls))  # of one row of each function
    row_bytes = sum(value_bytes(shape) for shapes in params.values() for shape in shapes)
    affordable = calls * _STEPS_PER_CALL // steps
    rows = min(affordable, calls // len(params), calls * _BYTES_PER_CALL // row_bytes)
    if rows < _FEWEST_ROWS:
        return []
    pools, screens = _Pools(Random(choices.bits(64)), ir.literals_in(case.program)), []
    for name, shapes in params.items():
        it, count = seen[name], 1 << sum(shape.bits for shape in shapes)
        if count <= min(affordable, _MOST_TO_ENUMERATE) and all(map(_is_free, shapes, it.columns)):
            columns = _every_combination(shapes)
        else:
            count, columns = rows, tuple(map(functools.partial(pools.column, rows), shapes, it.columns))
        screens.append(Screen(name, shapes, count, columns, tuple(it.watches)[:_MOST_WATCHES], it.is_open))
    return screens


class _Seen:
    """What the reference saw of one function, in the calls that returned."""

    def __init__(self) -> None:
        self.calls: list[Call] = []
        self.watches: dict[Watch, None] = {}
        self.is_open = False

    @functools.cached_property
    def columns(self) -> list[tuple[int, ...]]:
        return list(zip(*(call.args for call in self.calls), strict=True))

    def note(self, call: Call, before: Result, after: Result) -> None:
        self.calls.append(call)
        self.is_open |= any(isinstance(value, Open) for value in after.values)
        if not (before.state and after.state):
            return
        for name, region in after.state.memories.items():
            self.is_open |= bool(region.open_bits)
            earlier = before.state.memories.get(name)
            if not earlier or earlier.size != region.size:
                continue
            for offset, chunk in region.chunks.items():
                if earlier.chunks.get(offset) != chunk:
                    self.watches[Watch(name, offset, min(CHUNK_BYTES, region.size - offset))] = None


def _seen_of(case: Case[Any], outcome: Outcome) -> dict[str, _Seen]:
    """Without the functions that call the host or print, which is far slower than native code."""
    seen: dict[str, _Seen] = {}
    slow = set()
    for call, before, after in zip(case.calls, outcome.results[START_STEP:], outcome.calls, strict=False):
        if after.state and (after.state.host_calls or after.state.output or after.state.grown):
            slow.add(call.function)
        elif after.status is Status.RETURNED:
            seen.setdefault(call.function, _Seen()).note(call, before, after)
    return {name: it for name, it in seen.items() if name not in slow}


def _is_free(shape: Shape, arguments: Sequence[int]) -> bool:
    """An integer that was never negative is taken for a count or an index, which must stay as it was."""
    return shape.kind is not Kind.INT or bool(shape.lanes) or max(arguments) >> shape.bits - 1 != 0


@functools.lru_cache(maxsize=16)
def _every_combination(shapes: tuple[Shape, ...]) -> tuple[bytes, ...]:
    *repeats, rows = accumulate((1 << shape.bits for shape in shapes), mul, initial=1)
    return tuple(
        b"".join(packed(shape, bits) * repeat for bits in range(1 << shape.bits))
        * (rows // repeat >> shape.bits)
        for shape, repeat in zip(shapes, repeats, strict=True)
    )


class _Pools:
    """A lane is a boundary value, or next to one of the program's own numbers, or any bits."""

    def __init__(self, random: Random, literals: Iterable[Literal]) -> None:
        self._random = random
        self._literals = sorted(literals)
        self._own: dict[Shape, bytes] = {}

    def column(self, rows: int, shape: Shape, seen: Sequence[int]) -> bytes:
        random, size = self._random, rows * value_bytes(shape)
        if not _is_free(shape, seen):
            some = b"".join(random.choices([packed(shape, bits) for bits in seen], k=random.randint(30, 60)))
            return (some * (size // len(some) + 1))[:size]
        views = VECTOR_LANES if shape.kind is Kind.UNTYPED_VECTOR else [shape.lane]
        widest, longest = lane_bytes(views[-1]), _POOL_LANES * lane_bytes(views[0])
        step = min(max(size // _STRETCHES // widest, _SHORTEST_STRETCH) * widest, longest)
        return b"".join([self._stretch(random.choice(views), step) for _ in range(0, size, step)])[:size]

    def _stretch(self, lane: Shape, size: int) -> bytes:
        source = self._random.random()
        if source < 0.25:
            return self._random.randbytes(size)
        pool = _usual_pool(lane) if source < 0.7 else self._own_pool(lane)
        start = int(self._random.random() * _POOL_LANES) * lane_bytes(lane)
        return pool[start : start + size]

    def _own_pool(self, lane: Shape) -> bytes:
        if lane not in self._own:
            some = self._random.sample(self._literals, min(len(self._literals), _MOST_LITERALS))
            centres = {0, *(bits for literal in some for bits in _as_lanes(literal, lane))}
            mask, size = ones(lane.bits), lane_bytes(lane)
            near = [bits + step & mask for bits in centres for step in (0, 0, 1, -1)]
            if lane.is_float:  # the usual pool has NaNs, whose bits digests know
                near = list(filterfalse(format_of(lane).is_nan, near))
            written = [bits.to_bytes(size, "little") for bits in near]
            self._own[lane] = 2 * b"".join(self._random.choices(written, k=_POOL_LANES))
        return self._own[lane]


def _as_lanes(literal: Literal, lane: Shape) -> Sequence[int]:
    shape, bits = literal
    if shape.kind is Kind.UNTYPED_VECTOR:
        return (bits,)  # its first lane stands for the rest
    if shape.kind is not lane.kind or (shape.is_float and shape.lane_bits != lane.bits):
        return ()
    if shape.lanes is None:
        return (signed(bits, shape.bits),)
    return [signed(each, shape.lane_bits) for each in lanes.split(bits, shape.lane_bits, shape.lanes)]


@functools.lru_cache(maxsize=512)
def _usual_pool(lane: Shape) -> bytes:
    """Twice over, so that a stretch may start at any lane. One integer in four is of a random length."""
    choices, size = SeededChoices("pool", *lane[:2]), lane_bytes(lane)

    def draw() -> int:
        if lane.is_float or choices.chance(0.75):
            return boundary_value(choices, lane)
        return choices.bits(choices.between(1, lane.bits)) * choices.pick((1, -1)) & ones(lane.bits)

    return 2 * b"".join(draw().to_bytes(size, "little") for _ in range(_POOL_LANES))
