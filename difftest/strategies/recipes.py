"""The few bytes from which an example can be made again, reduced or not."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from difftest.generators.profile import Profile, generate
from difftest.model.cases import Case
from difftest.model.choices import SeededChoices
from difftest.reducer.cases import reduce_case
from difftest.reducer.problem import Budget, OutOfBudgetError

_MOST_TESTS = 3000  # a bit each
_DIGEST_BYTES = 8


class Source(NamedTuple):
    ir: str
    profile: Profile


@dataclass(frozen=True)
class Recipe:
    """Generating and reducing are deterministic, so a seed and the verdicts so far name one candidate."""

    source: Source
    seed: bytes
    verdicts: tuple[bool, ...] = ()  # for each candidate in turn, whether the reducer kept it
    is_final: bool = False  # whether the reducer found nothing smaller

    def encode(self, key: bytes) -> int:
        """With a checksum, so that no other number is taken for a recipe."""
        bits = int("".join(str(int(bit)) for bit in (True, self.is_final, *self.verdicts)), 2)
        content = _bytes_of(bits) + self.seed + key
        return int.from_bytes(content + digest(content))

    @classmethod
    def decode(cls, source: Source, number: int) -> "tuple[Recipe, bytes] | None":
        """The recipe and its key."""
        data, size = _bytes_of(number), _DIGEST_BYTES
        if data[-size:] != digest(data[:-size]):
            return None
        bits, seed, key = data[: -3 * size], data[-3 * size : -2 * size], data[-2 * size : -size]
        _, is_final, *verdicts = (digit == "1" for digit in f"{int.from_bytes(bits):b}")
        return cls(source, seed, tuple(verdicts), is_final), key

    def original(self) -> Case[Any]:
        return generate(self.source.ir, SeededChoices(self.seed.hex()), self.source.profile)

    def resume(self, ask: Callable[[Case[Any]], bool | None]) -> Case[Any]:
        """Reduces by the recorded verdicts, and then by those of `ask` until it gives None."""
        recorded = iter(self.verdicts)

        def is_interesting(candidate: Case[Any]) -> bool:
            verdict = next(recorded, None)
            if verdict is None and (verdict := ask(candidate)) is None:
                raise OutOfBudgetError
            return verdict

        return reduce_case(self.original(), is_interesting, Budget(_MOST_TESTS))


@dataclass(frozen=True, eq=False)
class Example:
    recipe: Recipe
    case: Case[Any]

    def __post_init__(self) -> None:
        if self.recipe.verdicts:
            _recent[self.recipe] = self
        if len(_recent) > _MOST_TESTS:
            _recent.pop(next(iter(_recent)), None)


_recent: dict[Recipe, Example] = {}  # the latest candidates, which take long to make again


def example_of(recipe: Recipe) -> Example:
    if not recipe.verdicts:
        return Example(recipe, recipe.original())
    return _recent.get(recipe) or Example(recipe, recipe.resume(lambda _: None))


def stored_example(recipe: Recipe) -> Example:
    """Hypothesis stores every step of a reduction, and retries some on each run.

    To replay them all would be slow, so a step that is no longer in memory stands for its original.
    """
    return example_of(recipe if recipe.is_final or recipe in _recent else Recipe(recipe.source, recipe.seed))


def digest(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=_DIGEST_BYTES).digest()


def _bytes_of(number: int) -> bytes:
    return number.to_bytes((number.bit_length() + 7) // 8)
