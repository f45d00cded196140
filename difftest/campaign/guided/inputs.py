"""How an input's bytes decide a case, and the ways to vary one.

An input is a seed, and then pairs of a place and a number. So any bytes make a whole case, and one more pair
leaves all the draws before its place as they were.
"""

import struct
from collections.abc import Callable, Iterator
from enum import Enum, auto
from itertools import chain, count, islice
from operator import itemgetter
from random import Random

from difftest.model.choices import SeededChoices

_SEED, _PAIR = struct.Struct("<Q"), struct.Struct("<QQ")
_MOST_PAIRS = 128
# A place below the first of these is the position of a draw, which the number replaces. Above it, the number
# seeds all the draws from that position on. That of the last place seeds the routes.
_FROM_THERE_ON, _ROUTES = 1 << 32, 1 << 33
_DRAWS_OF_A_KIND = 1
_MOST_DRAWS_OF_A_START = 200  # in which a generator also chooses the case's types and its operators


class Variation(Enum):
    """What a new input has of its parent's."""

    NOTHING = auto()
    KIND = auto()
    START = auto()  # and its routes, with the engine's options and passes
    NEARLY_ALL = auto()  # one to four draws are replaced


class InputChoices(SeededChoices):
    def __init__(self, data: bytes) -> None:
        super().__init__(data[: _SEED.size].hex())
        self._pairs, self._counter = _pairs_of(data), count()
        counted = zip(self._fractions(self._fraction), self._counter, strict=False)
        self._fraction = map(itemgetter(0), counted).__next__
        self.routes = SeededChoices(data[: _SEED.size].hex(), self._pairs.get(_ROUTES, 0))

    def draws(self) -> int:
        return next(self._counter)

    def _fractions(self, draw: Callable[[], float]) -> Iterator[float]:
        """Of built-in iterators alone, since a draw must stay as quick as a blind campaign's."""
        stream: Iterator[float] = iter(draw, -1.0)
        pieces, at = list[Iterator[float]](), 0
        for place in sorted((it for it in self._pairs if it < _ROUTES), key=lambda it: it % _FROM_THERE_ON):
            position, own = place % _FROM_THERE_ON, iter(Random(self._pairs[place]).random, -1.0)
            pieces.append(islice(stream, max(0, position - at)))
            if place >= _FROM_THERE_ON:
                stream, at = own, position
            else:
                pieces.append(map(itemgetter(1), zip(islice(stream, 1), own, strict=False)))
                at = position + 1
        return chain(*pieces, stream)


def varied(parent: bytes, draws: int, how: Variation, random: Random) -> bytes:
    """`draws` is how many the parent's case takes. Where there is no more room, its oldest pairs go."""
    pairs = _pairs_of(parent)
    if how is Variation.NOTHING:
        return random.randbytes(_SEED.size)
    if how is Variation.NEARLY_ALL:
        places = [random.randrange(draws + 1) for _ in range(random.randint(1, 4))]
    else:
        start = int(min(draws + 1, _MOST_DRAWS_OF_A_START) ** random.uniform(0.4, 1))
        kept = _DRAWS_OF_A_KIND if how is Variation.KIND else start
        pairs = {at: it for at, it in pairs.items() if at == _ROUTES or at % _FROM_THERE_ON < kept}
        places = [_FROM_THERE_ON + kept, *[_ROUTES] * (how is Variation.KIND)]
    pairs |= {place: random.getrandbits(64) for place in places}
    latest = list(pairs.items())[-_MOST_PAIRS:]
    return parent[: _SEED.size].ljust(_SEED.size) + b"".join(_PAIR.pack(*it) for it in latest)


def _pairs_of(data: bytes) -> dict[int, int]:
    pairs = data[_SEED.size :]
    return dict(_PAIR.iter_unpack(pairs[: len(pairs) - len(pairs) % _PAIR.size]))
