"""How an input's bytes decide a case, so that a small change of bytes is a small change of program.

Draws that are read one after another all shift when one of them changes. Here they form a tree instead,
that of the generator's own calls: each call has a seed, which comes from its caller's seed, the line
that called it, and how often that line has done so. An input is the root's seed, and then pairs of a
seed and the one to use in its place. So any bytes make a whole program, and a pair draws one literal, one
expression, one statement or one function anew, and leaves the draws around it as they were.
"""

import struct
import sys
from dataclasses import dataclass, field
from random import Random
from types import FrameType
from typing import Self, TypeAlias

from difftest.model.choices import Choices

_SEED_BITS = 64
_SEED_MASK = (1 << _SEED_BITS) - 1
_SEED, _PAIR = struct.Struct("<Q"), struct.Struct("<QQ")
_MOST_PAIRS = 128
MOST_BYTES = _SEED.size + _MOST_PAIRS * _PAIR.size
_CHOICES_MODULE = vars(sys.modules[Choices.__module__])

Site: TypeAlias = tuple[str, int, bool]  # a function, a line within it, and whether it calls or only draws


@dataclass(frozen=True)
class Recipe:
    root: int
    replacements: dict[int, int] = field(default_factory=dict)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        (root,) = _SEED.unpack_from(data.ljust(_SEED.size, b"\0"))
        pairs = data[_SEED.size :]
        return cls(root, dict(_PAIR.iter_unpack(pairs[: len(pairs) - len(pairs) % _PAIR.size])))

    def __bytes__(self) -> bytes:
        pairs = list(self.replacements.items())[-_MOST_PAIRS:]
        return _SEED.pack(self.root) + b"".join(_PAIR.pack(*pair) for pair in pairs)


def new_seed(random: Random) -> int:
    return random.getrandbits(_SEED_BITS)


class TreeChoices(Choices):
    """Its root is the function that makes it, which must also make the case."""

    def __init__(self, recipe: Recipe) -> None:
        self.seeds: dict[Site, list[int]] = {}  # as they were before any replacement
        self._replacements = recipe.replacements
        # Each call's seed, and how many calls each of its lines has made.
        self._calls: dict[FrameType, tuple[int, dict[int, int]]] = {sys._getframe(1): (recipe.root, {})}

    def below(self, bound: int) -> int:
        frame = sys._getframe(1)
        # A draw belongs to the line that asks for it, whichever methods of `Choices` lie between.
        while frame.f_globals is _CHOICES_MODULE and frame.f_back:
            frame = frame.f_back
        if frame not in self._calls:
            self._enter(frame)
        seed = self._next_seed(frame, False)
        return seed * bound >> _SEED_BITS if bound <= 1 << 32 else Random(seed).randrange(bound)

    def close(self) -> None:
        """Lets go of the generator's frames."""
        self._calls.clear()

    def _enter(self, frame: FrameType) -> None:
        """Gives a seed to a call that draws for the first time, and to those of its callers that lack one."""
        new_calls = []
        while frame not in self._calls:
            assert frame.f_back, "a draw outside the function that made the choices"
            new_calls.append(frame)
            frame = frame.f_back
        for callee in reversed(new_calls):
            self._calls[callee] = self._next_seed(frame, True), {}
            frame = callee

    def _next_seed(self, caller: FrameType, is_call: bool) -> int:
        callers_seed, counts = self._calls[caller]
        code = caller.f_code
        line = caller.f_lineno - code.co_firstlineno
        count = counts[line] = counts.get(line, 0) + 1
        # The same in every process. The count is first, where it gets mixed most.
        seed = hash((count, line, callers_seed)) & _SEED_MASK
        self.seeds.setdefault((code.co_qualname, line, is_call), []).append(seed)
        return self._replacements.get(seed, seed)
