"""rand and drand48, with glibc's sequences. From an open seed, such as the time, each number is open."""

from collections import deque
from collections.abc import Callable
from functools import partial

from difftest.ir.libc.context import Context
from difftest.ir.libc.table import CallSite, Run, models, models_by_type
from difftest.ir.machine.pointers import Scalar
from difftest.ir.machine.values import assume
from difftest.ir.numerics.floats import F64
from difftest.ir.numerics.integers import ones, signed, wrap
from difftest.model.values import Value

_LAG, _SHORT_LAG = 31, 3


class _Additive:
    """Each word is the sum of those 31 and 3 places before it."""

    def __init__(self, libc: Context) -> None:
        self.seed(1)

    def seed(self, seed: int, *, is_open: bool = False) -> None:
        self.is_open = is_open
        words = [signed(wrap(seed, 32) or 1, 32)]
        while len(words) < _LAG:
            words.append(16807 * words[-1] % ones(31))
        self._words = deque(words + words[:_SHORT_LAG], maxlen=_LAG)
        for _ in range(10 * _LAG):
            self.next()

    def next(self) -> int:
        self._words.append(wrap(self._words[0] + self._words[-_SHORT_LAG], 32))
        return self._words[-1] >> 1


class _Congruential:
    """POSIX's generator of 48 bits."""

    def __init__(self, libc: Context) -> None:
        self._word, self.is_open = 0, False

    def seed(self, seed: int, *, is_open: bool) -> None:
        self._word, self.is_open = wrap(seed, 32) << 16 | 0x330E, is_open

    def next(self) -> int:
        self._word = wrap(self._word * 0x5DEECE66D + 0xB, 48)
        return self._word


def _seeding(make: Callable[[Context], _Additive | _Congruential], libc: Context, call: CallSite) -> Run:
    def run(seed: Value) -> None:
        libc.change_hidden_state()
        state = libc.state(make)
        state.seed(assume(seed, "libc call with"), is_open=not isinstance(seed, int))

    return run


models_by_type("srand srandom", "v i", native=False)(partial(_seeding, _Additive))
models_by_type("srand48", "v l", native=False)(partial(_seeding, _Congruential))


def _drawn(libc: Context, generator: _Additive | _Congruential, number: int, bits: int) -> Value:
    libc.change_hidden_state()
    return libc.some(number, ones(bits) * generator.is_open)


@models("rand", "i", native=False)
@models("random", "l", native=False)
def _rand(libc: Context) -> Value:
    generator = libc.state(_Additive)
    return _drawn(libc, generator, generator.next(), 31)


@models("drand48", "d", native=False)
def _drand48(libc: Context) -> Value:
    generator = libc.state(_Congruential)
    return _drawn(libc, generator, F64.compose(generator.next(), -48), 62)


@models("lrand48", "l", native=False)
def _lrand48(libc: Context) -> Value:
    generator = libc.state(_Congruential)
    return _drawn(libc, generator, generator.next() >> 17, 31)


@models("mrand48", "l", native=False)
def _mrand48(libc: Context) -> Value:
    generator = libc.state(_Congruential)
    return _drawn(libc, generator, wrap(signed(generator.next() >> 16, 32), libc.long_bits), libc.long_bits)


@models("rand_r", "i p")
def _rand_r(libc: Context, seed: Scalar) -> int:
    word, result = libc.load(seed, 32), 0
    for bits in (11, 10, 10):
        word = wrap(word * 1103515245 + 12345, 32)
        result = result << bits | word >> 16 & ones(bits)
    libc.store(seed, word, 32)
    return result
