"""How an input's bytes decide a case.

An input is a seed, and then pairs: the position of a draw, and the number to use in its place. So any bytes
make a whole case, and one more pair leaves all the draws before it as they were.
"""

import struct
from random import Random

from difftest.model.choices import Choices

_BITS = 64
_SEED, _PAIR = struct.Struct("<Q"), struct.Struct("<QQ")
_MOST_PAIRS = 128
_CHANGE_COUNTS = (1, 2, 3, 4)  # about half of all changes leave the case as it was
MOST_BYTES = _SEED.size + _MOST_PAIRS * _PAIR.size


class InputChoices(Choices):
    def __init__(self, data: bytes) -> None:
        pairs = data[_SEED.size :]
        self._random = Random(data[: _SEED.size])
        self._replacements = dict(_PAIR.iter_unpack(pairs[: len(pairs) - len(pairs) % _PAIR.size]))
        self.draws = 0

    def below(self, bound: int) -> int:
        number: int = self._replacements.get(self.draws, self._random.getrandbits(_BITS))
        self.draws += 1
        return number * bound >> _BITS if bound <= 1 << 32 else Random(number).randrange(bound)


def fresh_input(random: Random) -> bytes:
    return random.randbytes(_SEED.size)


def varied_input(parent: bytes, draws: int, random: Random) -> bytes:
    """With a few of the parent's draws replaced. Where there is no more room, its oldest pairs go."""
    positions = (random.randrange(draws) for _ in range(random.choice(_CHANGE_COUNTS)))
    pairs = parent[_SEED.size :] + b"".join(_PAIR.pack(it, random.getrandbits(_BITS)) for it in positions)
    return parent[: _SEED.size] + pairs[-_MOST_PAIRS * _PAIR.size :]
